// What the kernel says that single processes have used.
#pragma once

#include <sys/resource.h>
#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <vector>

namespace spur::supervisor {

// These only grow, and those of different processes add up.
struct Counters {
  std::uint64_t user_microseconds = 0;
  std::uint64_t system_microseconds = 0;
  std::uint64_t major_faults = 0;
  std::uint64_t read_bytes = 0;
  std::uint64_t written_bytes = 0;

  std::uint64_t cpu_microseconds() const { return user_microseconds + system_microseconds; }
};

struct ProcessUsage {
  pid_t pid = 0;
  pid_t parent = 0;
  pid_t session = 0;
  Counters counters;  // With those of the children that it has waited for.
  std::uint64_t peak_rss_kb = 0;
  std::uint64_t peak_virtual_kb = 0;
  // At present, and so 0 once it has ended.
  std::uint64_t private_kb = 0;
  std::uint64_t mapped_kb = 0;  // Files and shared memory.
  std::uint64_t virtual_kb = 0;
};

// Without those that have gone in the meantime.
std::vector<ProcessUsage> look_at(const std::vector<pid_t>& pids);

struct ReapedChild {
  int status = 0;  // As from wait().
  ProcessUsage usage;
};

// Any child that has ended. It never waits.
std::optional<ReapedChild> reap_a_child();
bool has_children();

// The memory of these processes that the kernel cannot drop. It is slow to count the pages that they share only once,
// so a figure of up to `exact_above_kb` may be too high.
std::uint64_t memory_in_use_kb(const std::vector<pid_t>& pids, std::uint64_t exact_above_kb);

// Whether one of them is busy and has a pipe open, as a `tee` is that has yet to pass on its last lines.
bool any_is_draining_a_pipe(const std::vector<pid_t>& pids);

}  // namespace spur::supervisor
