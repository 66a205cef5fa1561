// --constraint: node features joined by "&" (or ","), "|" and "!", in parentheses; "[a|b]"; "a*2".
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"

namespace spur {

// A condition on one node's features.
struct FeatureTest {
  enum class Kind { kHas, kNot, kAll, kAny };

  Kind kind = Kind::kAll;  // With no parts, it holds for every node.
  std::string feature;
  std::vector<FeatureTest> parts;

  bool holds(std::span<const std::string> features) const;
};

struct Constraint {
  struct Quota {
    FeatureTest test;
    std::uint32_t nodes = 0;
  };

  FeatureTest each_node;
  std::vector<FeatureTest> alike;     // "[rack1|rack2]": all of the job's nodes pass the same one of these.
  std::vector<Quota> quotas;          // "gpu*2": at least so many of them pass.
  std::vector<std::string> features;  // Every one that it mentions.
};

Result<Constraint> parse_constraint(std::string_view text);

}  // namespace spur
