#include "views/fields/usage_fields.hpp"

#include "base/text.hpp"
#include "model/job_state.hpp"
#include "syntax/times.hpp"
#include "views/rows/job_usage.hpp"

namespace spur {
namespace usage {
namespace {

using Step = const StepRow&;

// What a field says of a measure.
enum Aspect { kMean, kTotal, kMost, kMostNode, kMostTask, kLeast, kLeastNode, kLeastTask };

std::string spell_amount(const Measure& measure, std::uint64_t amount, const View& view, bool in_megabytes) {
  if (measure.tres == kCpuTres) return full_duration(Seconds{amount / 1000});
  if (view.raw_sizes || measure.tres == kGpuPercent.tres) return std::to_string(amount);
  return format_bytes(amount, in_megabytes ? view.unit.value_or('M') : view.unit);
}

std::string spell(Step row, const Measure& measure, Aspect aspect, bool in_megabytes = false) {
  const pb::Usage& usage = row.step.usage();
  const pb::Spread& spread = measure.in(usage);
  const pb::Spread::Extreme& extreme = aspect >= kLeast ? spread.min() : spread.max();
  if (aspect == kMostNode || aspect == kLeastNode) return extreme.node();
  if (aspect == kMostTask || aspect == kLeastTask) return std::to_string(extreme.rank());
  std::uint64_t amount = extreme.value() * measure.scale;
  if (aspect == kTotal) amount = spread.total() * measure.scale;
  if (aspect == kMean) amount = mean_of(usage, measure);
  return spell_amount(measure, amount, row.view, in_megabytes);
}

template <const Measure& Of, Aspect Wanted>
Cell one(Step row) {
  if (!is_measured(row.step)) return "";
  // sacct has these in megabytes however small they are, and sstat has not.
  return spell(row, Of, Wanted, Of.tres == kBytesRead.tres && has_ended(row.step.state()));
}

template <const auto& Measures, Aspect Wanted>
Cell each(Step row) {
  if (!is_measured(row.step)) return "";
  std::vector<std::string> terms;
  terms.reserve(Measures.size());
  for (const Measure& measure : Measures) {
    if (measure.is_in(row.step.usage()))
      terms.push_back(fmt::format("{}={}", measure.tres, spell(row, measure, Wanted)));
  }
  return join(terms, ",");
}

constexpr HistoryField kFields[] = {
    {"AveCPU", 10, "the mean CPU time of a step's tasks", nullptr, one<kCpuTime, kMean>},
    {"AveCPUFreq", 10},
    {"AveDiskRead", 14, "the mean of the bytes that they read", nullptr, one<kBytesRead, kMean>},
    {"AveDiskWrite", 14, "the mean of the bytes that they wrote", nullptr, one<kBytesWritten, kMean>},
    {"AvePages", 10, "the mean of their major page faults", nullptr, one<kPageFaults, kMean>},
    {"AveRSS", 10, "the mean of their peaks of memory", nullptr, one<kResidentMemory, kMean>},
    {"AveVMSize", 10, "the mean of their peaks of virtual memory", nullptr, one<kVirtualMemory, kMean>},
    {"ConsumedEnergy", 14},
    {"ConsumedEnergyRaw", 17},
    {"MaxDiskRead", 12, "the most bytes that one task read", nullptr, one<kBytesRead, kMost>},
    {"MaxDiskReadNode", 15, "that task's node", nullptr, one<kBytesRead, kMostNode>},
    {"MaxDiskReadTask", 15, "that task's rank", nullptr, one<kBytesRead, kMostTask>},
    {"MaxDiskWrite", 12, "the most bytes that one task wrote", nullptr, one<kBytesWritten, kMost>},
    {"MaxDiskWriteNode", 16, "that task's node", nullptr, one<kBytesWritten, kMostNode>},
    {"MaxDiskWriteTask", 16, "that task's rank", nullptr, one<kBytesWritten, kMostTask>},
    {"MaxPages", 8, "the most major page faults of one task", nullptr, one<kPageFaults, kMost>},
    {"MaxPagesNode", 12, "that task's node", nullptr, one<kPageFaults, kMostNode>},
    {"MaxPagesTask", 14, "that task's rank", nullptr, one<kPageFaults, kMostTask>},
    {"MaxRSS", 10, "the peak memory of a step's largest task", nullptr, one<kResidentMemory, kMost>},
    {"MaxRSSNode", 10, "that task's node", nullptr, one<kResidentMemory, kMostNode>},
    {"MaxRSSTask", 10, "that task's rank", nullptr, one<kResidentMemory, kMostTask>},
    {"MaxVMSize", 10, "the highest peak of one task's virtual memory", nullptr, one<kVirtualMemory, kMost>},
    {"MaxVMSizeNode", 14, "that task's node", nullptr, one<kVirtualMemory, kMostNode>},
    {"MaxVMSizeTask", 14, "that task's rank", nullptr, one<kVirtualMemory, kMostTask>},
    {"MinCPU", 10, "the least CPU time of one task", nullptr, one<kCpuTime, kLeast>},
    {"MinCPUNode", 10, "that task's node", nullptr, one<kCpuTime, kLeastNode>},
    {"MinCPUTask", 10, "that task's rank", nullptr, one<kCpuTime, kLeastTask>},
    {"ReqCPUFreq", 10},
    {"ReqCPUFreqGov", 13},
    {"ReqCPUFreqMax", 13},
    {"ReqCPUFreqMin", 13},
    {"TRESUsageInAve", 14, "the means of CPU time, reading, GPU use, memory and faults", nullptr,
     each<kTakenIn, kMean>},
    {"TRESUsageInMax", 14, "the most of each by one task", nullptr, each<kTakenIn, kMost>},
    {"TRESUsageInMaxNode", 18, "those tasks' nodes", nullptr, each<kTakenIn, kMostNode>},
    {"TRESUsageInMaxTask", 18, "those tasks' ranks", nullptr, each<kTakenIn, kMostTask>},
    {"TRESUsageInMin", 14, "the least of each by one task", nullptr, each<kTakenIn, kLeast>},
    {"TRESUsageInMinNode", 18, "those tasks' nodes", nullptr, each<kTakenIn, kLeastNode>},
    {"TRESUsageInMinTask", 18, "those tasks' ranks", nullptr, each<kTakenIn, kLeastTask>},
    {"TRESUsageInTot", 14, "the sum of each over all tasks", nullptr, each<kTakenIn, kTotal>},
    {"TRESUsageOutAve", 15, "the mean of the tasks' writing", nullptr, each<kGivenOut, kMean>},
    {"TRESUsageOutMax", 15, "the most by one task", nullptr, each<kGivenOut, kMost>},
    {"TRESUsageOutMaxNode", 19, "that task's node", nullptr, each<kGivenOut, kMostNode>},
    {"TRESUsageOutMaxTask", 19, "that task's rank", nullptr, each<kGivenOut, kMostTask>},
    {"TRESUsageOutMin", 15, "the least by one task", nullptr, each<kGivenOut, kLeast>},
    {"TRESUsageOutMinNode", 19, "that task's node", nullptr, each<kGivenOut, kLeastNode>},
    {"TRESUsageOutMinTask", 19, "that task's rank", nullptr, each<kGivenOut, kLeastTask>},
    {"TRESUsageOutTot", 15, "the sum over all tasks", nullptr, each<kGivenOut, kTotal>},
};

}  // namespace
}  // namespace usage

std::span<const HistoryField> usage_fields() { return usage::kFields; }

}  // namespace spur
