// Bounds on what a user can ask for, all well above real use.
#pragma once

#include <cstddef>
#include <cstdint>

namespace spur::limits {

constexpr std::size_t kScriptBytes = 4U << 20U;  // Like Slurm's max_script_size.
constexpr std::size_t kEnvironmentBytes = 8U << 20U;
constexpr std::size_t kSpecBytes = 256U << 10U;  // All of a job's names, paths and lists together.
constexpr std::size_t kHostsInList = 1U << 17U;
constexpr std::uint32_t kNodes = 1U << 17U;
constexpr std::uint32_t kTasks = 1U << 24U;
constexpr std::uint32_t kTasksPerNode = 1U << 14U;
constexpr std::uint32_t kCpusPerNode = 65533;
constexpr std::uint32_t kGpusPerNode = 1024;
constexpr std::uint64_t kMemoryMb = 1ULL << 32U;
constexpr std::uint64_t kGresCount = 1ULL << 60U;
constexpr std::uint32_t kTimeLimitMinutes = 100U * 365 * 24 * 60;
constexpr std::uint32_t kArraySize = 4'000'001;
constexpr std::size_t kHetComponents = 128;

}  // namespace spur::limits
