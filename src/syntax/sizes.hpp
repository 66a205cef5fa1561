// Amounts with binary suffixes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/result.hpp"

namespace spur {

// 4096, 512K, 4g, 16GB: megabytes unless it says otherwise, rounded up, and at most limits::kMemoryMb.
Result<std::uint64_t> parse_megabytes(std::string_view text);

// 5, 4G: a count, in powers of 1024.
Result<std::uint64_t> parse_count(std::string_view text);

// 500M, 4G, 1.50G, 16000M: a larger unit only where the value divides into halves of it. With `unit` (one of KMGTP),
// that unit whatever the value.
std::string format_megabytes(std::uint64_t megabytes, std::optional<char> unit = std::nullopt);

// 5, 4G
std::string format_count(std::uint64_t count);

}  // namespace spur
