// The amounts in a request that `spur why` may propose to lower. The row of each in job_fields.cpp gives it the option
// and the key under which it is typed.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "proto/answers.pb.h"

namespace spur {

// The round values that an amount is tried at. They are numbered from 1, and each is called a notch.
struct Scale {
  std::uint64_t (*at)(std::uint32_t notch);
  std::string (*typed)(std::uint64_t value);
};

struct Reduction {
  int order = 0;  // A job misses those with a low number most, so they are raised again first.
  pb::Alternative::Kind kind{};
  const Scale* scale = nullptr;
  std::uint64_t (*value)(const pb::JobRecord&) = nullptr;
  void (*set)(pb::JobSpec&, std::uint64_t) = nullptr;
  // These two say the amount in words, such as "4 CPUs" and " for each task".
  std::string (*spoken)(std::uint64_t value) = nullptr;
  std::string_view ending;
};

extern const Scale kCountScale;
// The notches of a time limit, in minutes.
std::uint64_t round_minutes(std::uint32_t notch);

extern const Reduction kFewerNodes;
extern const Reduction kFewerTasks;
extern const Reduction kFewerTasksPerNode;
extern const Reduction kFewerCpusPerTask;
extern const Reduction kFewerCpusPerGpu;
extern const Reduction kLessMemory;
extern const Reduction kLessMemoryPerCpu;
extern const Reduction kLessMemoryPerGpu;
extern const Reduction kLessGpuMemory;
extern const Reduction kLessTime;

}  // namespace spur
