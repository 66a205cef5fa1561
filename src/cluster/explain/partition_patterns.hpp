// The partitions that a list of names and patterns stands for: "debug,*_L".
#pragma once

#include <string>
#include <vector>

#include "cluster/state.hpp"

namespace spur {

struct NamedPartition {
  const Partition* partition = nullptr;
  bool outright = true;  // By its name, and not only by a pattern.
};

// In the list's order, each once. Patterns are the shell's, and pass over hidden partitions. Every item must stand for
// some partition.
Result<std::vector<NamedPartition>> partitions_named(const State& state, const std::string& list);

// The cure for a list that is refused.
std::string partition_choices(const State& state);

}  // namespace spur
