// Sets of array indexes: "0-15:4,20%2".
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/result.hpp"
#include "model/index_set.hpp"

namespace spur {

struct ArraySpec {
  IndexSet tasks;              // Never empty, and below limits::kArraySize.
  std::uint32_t throttle = 0;  // 0 is none.
};

Result<ArraySpec> parse_array(std::string_view text);

// As squeue shows the tasks that wait: "1-3,8", "0-96:4", "3-9%2".
std::string format_array(const IndexSet& tasks, std::uint32_t throttle = 0);

}  // namespace spur
