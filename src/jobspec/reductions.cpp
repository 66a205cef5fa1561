#include "jobspec/reductions.hpp"

#include "syntax/plain_words.hpp"
#include "syntax/sizes.hpp"
#include "syntax/times.hpp"

namespace spur {
namespace {

using pb::Alternative;

constexpr std::uint64_t kWholeNodeMb = 4U << 20U;  // The search for less than --mem=0 begins here.
constexpr Minutes kYear = std::chrono::days{365};  // The search for less than an endless time begins here.

constexpr Scale kSizeScale{
    [](std::uint32_t notch) { return notch <= 32 ? std::uint64_t{notch} * 128 : (notch - 28) * std::uint64_t{1024}; },
    [](std::uint64_t size) { return size % 1024 == 0 ? format_megabytes(size) : fmt::format("{}M", size); }};
constexpr Scale kTimeScale{round_minutes, [](std::uint64_t minutes) { return full_duration(Minutes{minutes}); }};

template <auto Get>
std::uint64_t resource_of(const pb::JobRecord& job) {
  return (job.spec().resources().*Get)();
}

template <class Count, void (pb::Resources::*Set)(Count)>
void set_resource(pb::JobSpec& spec, std::uint64_t value) {
  (spec.mutable_resources()->*Set)(static_cast<Count>(value));
}

void set_nodes(pb::JobSpec& spec, std::uint64_t count) {
  spec.mutable_resources()->set_min_nodes(static_cast<std::uint32_t>(count));
  spec.mutable_resources()->set_max_nodes(static_cast<std::uint32_t>(count));
}

std::uint64_t memory_of(const pb::JobRecord& job) {
  const pb::Resources& asked = job.spec().resources();
  return asked.has_memory_per_node_mb() && asked.memory_per_node_mb() == 0 ? kWholeNodeMb : asked.memory_per_node_mb();
}

std::uint64_t time_of(const pb::JobRecord& job) {
  return job.time_limit_minutes() == 0 ? kYear.count() : job.time_limit_minutes();
}

void set_time(pb::JobSpec& spec, std::uint64_t minutes) {
  spec.set_time_limit_minutes(static_cast<std::uint32_t>(minutes));
  if (spec.min_time_minutes() > minutes) spec.set_min_time_minutes(spec.time_limit_minutes());
}

std::string as_nodes(std::uint64_t count) { return spoken_count(count, "node"); }
std::string as_tasks(std::uint64_t count) { return spoken_count(count, "task"); }
std::string as_cpus(std::uint64_t count) { return spoken_count(count, "CPU"); }
std::string as_time_limit(std::uint64_t minutes) { return "a time limit of " + spoken_duration(Minutes{minutes}); }

}  // namespace

std::uint64_t round_minutes(std::uint32_t notch) {
  struct Stretch {
    std::uint64_t step;
    std::uint32_t notches;
  };
  constexpr Stretch kStretches[] = {{1, 10}, {5, 22}, {30, 20}, {60, 60}};  // To three days, and in days from then on.
  std::uint64_t minutes = 0;
  for (const Stretch& stretch : kStretches) {
    const std::uint32_t taken = std::min(notch, stretch.notches);
    minutes += taken * stretch.step;
    notch -= taken;
  }
  return minutes + std::uint64_t{notch} * 24 * 60;
}

constinit const Scale kCountScale{[](std::uint32_t notch) { return std::uint64_t{notch}; },
                                  [](std::uint64_t count) { return std::to_string(count); }};

// clang-format off
constinit const Reduction kFewerNodes{1, Alternative::FEWER_NODES, &kCountScale,
    resource_of<&pb::Resources::min_nodes>, set_nodes, as_nodes};
constinit const Reduction kFewerTasks{2, Alternative::FEWER_CPUS, &kCountScale,
    resource_of<&pb::Resources::tasks>, set_resource<std::uint32_t, &pb::Resources::set_tasks>, as_tasks};
constinit const Reduction kFewerTasksPerNode{3, Alternative::FEWER_CPUS, &kCountScale,
    resource_of<&pb::Resources::tasks_per_node>, set_resource<std::uint32_t, &pb::Resources::set_tasks_per_node>,
    as_tasks, " on each node"};
constinit const Reduction kFewerCpusPerTask{4, Alternative::FEWER_CPUS, &kCountScale,
    resource_of<&pb::Resources::cpus_per_task>, set_resource<std::uint32_t, &pb::Resources::set_cpus_per_task>,
    as_cpus, " for each task"};
constinit const Reduction kFewerCpusPerGpu{5, Alternative::FEWER_CPUS, &kCountScale,
    resource_of<&pb::Resources::cpus_per_gpu>, set_resource<std::uint32_t, &pb::Resources::set_cpus_per_gpu>,
    as_cpus, " for each GPU"};
constinit const Reduction kLessMemory{6, Alternative::LESS_MEMORY, &kSizeScale,
    memory_of, set_resource<std::uint64_t, &pb::Resources::set_memory_per_node_mb>, spoken_size, " of memory"};
constinit const Reduction kLessMemoryPerCpu{7, Alternative::LESS_MEMORY, &kSizeScale,
    resource_of<&pb::Resources::memory_per_cpu_mb>, set_resource<std::uint64_t, &pb::Resources::set_memory_per_cpu_mb>,
    spoken_size, " of memory for each CPU"};
constinit const Reduction kLessMemoryPerGpu{8, Alternative::LESS_MEMORY, &kSizeScale,
    resource_of<&pb::Resources::memory_per_gpu_mb>, set_resource<std::uint64_t, &pb::Resources::set_memory_per_gpu_mb>,
    spoken_size, " of host memory for each GPU"};
constinit const Reduction kLessGpuMemory{9, Alternative::LESS_MEMORY, &kSizeScale,
    resource_of<&pb::Resources::gpu_memory_mb>, set_resource<std::uint64_t, &pb::Resources::set_gpu_memory_mb>,
    spoken_size, " of GPU memory"};
constinit const Reduction kLessTime{10, Alternative::LESS_TIME, &kTimeScale, time_of, set_time, as_time_limit};
// clang-format on

}  // namespace spur
