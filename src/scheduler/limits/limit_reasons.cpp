#include "scheduler/limits/limit_reasons.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "model/tres.hpp"

namespace spur {
namespace {

using Limit = pb::Limit;

// The words follow a pattern, in which {} stands for the resource, but for those that are spelled out here.
struct Wording {
  bool of_qos;
  Limit::Scope scope;
  Limit::Measure measure;
  std::string_view pattern;
  std::string_view for_cpus = {};
  std::string_view for_memory = {};
  std::string_view for_nodes = {};
};

constexpr std::array kWordings{
    Wording{false, Limit::GROUP, Limit::JOBS, "AssocGrpJobsLimit"},
    Wording{false, Limit::GROUP, Limit::SUBMITTED_JOBS, "AssocGrpSubmitJobsLimit"},
    Wording{false, Limit::GROUP, Limit::WALL_MINUTES, "AssocGrpWallLimit"},
    Wording{false, Limit::GROUP, Limit::TRES, "AssocGrp{}", "AssocGrpCpuLimit", "AssocGrpMemLimit",
            "AssocGrpNodeLimit"},
    Wording{false, Limit::GROUP, Limit::TRES_MINUTES, "AssocGrp{}Minutes", "AssocGrpCPUMinutesLimit",
            "AssocGrpMemMinutes"},
    Wording{false, Limit::GROUP, Limit::TRES_RUN_MINUTES, "AssocGrp{}RunMinutes", "AssocGrpCPURunMinutesLimit",
            "AssocGrpMemRunMinutes"},
    Wording{false, Limit::USER, Limit::JOBS, "AssocMaxJobsLimit"},
    Wording{false, Limit::USER, Limit::SUBMITTED_JOBS, "AssocMaxSubmitJobLimit"},
    Wording{false, Limit::JOB, Limit::WALL_MINUTES, "AssocMaxWallDurationPerJobLimit"},
    Wording{false, Limit::JOB, Limit::TRES, "AssocMax{}PerJob", "AssocMaxCpuPerJobLimit", "AssocMaxMemPerJob",
            "AssocMaxNodePerJobLimit"},
    Wording{false, Limit::JOB, Limit::TRES_MINUTES, "AssocMax{}MinutesPerJob", "AssocMaxCpuMinutesPerJobLimit",
            "AssocMaxMemMinutesPerJob"},
    Wording{false, Limit::NODE, Limit::TRES, "AssocMax{}PerNode", {}, "AssocMaxMemPerNode"},
    Wording{true, Limit::GROUP, Limit::JOBS, "QOSGrpJobsLimit"},
    Wording{true, Limit::GROUP, Limit::SUBMITTED_JOBS, "QOSGrpSubmitJobsLimit"},
    Wording{true, Limit::GROUP, Limit::WALL_MINUTES, "QOSGrpWallLimit"},
    Wording{true, Limit::GROUP, Limit::TRES, "QOSGrp{}", "QOSGrpCpuLimit", "QOSGrpMemLimit", "QOSGrpNodeLimit"},
    Wording{true, Limit::GROUP, Limit::TRES_MINUTES, "QOSGrp{}Minutes", "QOSGrpCPUMinutesLimit"},
    Wording{true, Limit::GROUP, Limit::TRES_RUN_MINUTES, "QOSGrp{}RunMinutes", "QOSGrpCPURunMinutesLimit"},
    Wording{true, Limit::USER, Limit::JOBS, "QOSMaxJobsPerUserLimit"},
    Wording{true, Limit::USER, Limit::SUBMITTED_JOBS, "QOSMaxSubmitJobPerUserLimit"},
    Wording{true, Limit::USER, Limit::TRES, "QOSMax{}PerUser", "QOSMaxCpuPerUserLimit", {}, "QOSMaxNodePerUserLimit"},
    Wording{true, Limit::USER, Limit::TRES_RUN_MINUTES, "Max{}RunMinsPerUser"},
    Wording{true, Limit::ACCOUNT, Limit::JOBS, "MaxJobsPerAccount"},
    Wording{true, Limit::ACCOUNT, Limit::SUBMITTED_JOBS, "MaxSubmitJobsPerAccount"},
    Wording{true, Limit::ACCOUNT, Limit::TRES, "Max{}PerAccount"},
    Wording{true, Limit::ACCOUNT, Limit::TRES_RUN_MINUTES, "Max{}RunMinsPerAccount"},
    Wording{true, Limit::JOB, Limit::WALL_MINUTES, "QOSMaxWallDurationPerJobLimit"},
    Wording{true, Limit::JOB, Limit::TRES, "QOSMax{}PerJob", "QOSMaxCpuPerJobLimit", {}, "QOSMaxNodePerJobLimit"},
    Wording{true, Limit::JOB, Limit::TRES_MINUTES, "QOSMax{}MinutesPerJob", "QOSMaxCpuMinutesPerJobLimit"},
    Wording{true, Limit::NODE, Limit::TRES, "QOSMax{}PerNode"},
    Wording{true, Limit::JOB_MINIMUM, Limit::TRES, "QOSMin{}", "QOSMinCpuNotSatisfied"},
};

}  // namespace

std::string limit_reason(const pb::Limit& limit, bool of_qos) {
  const auto* wording = std::find_if(kWordings.begin(), kWordings.end(), [&](const Wording& w) {
    return w.of_qos == of_qos && w.scope == limit.scope() && w.measure == limit.measure();
  });
  if (wording == kWordings.end()) return "AccountingPolicy";
  const auto word = [&](std::string_view resource, std::string_view spelled_out = {}) {
    return fmt::format(fmt::runtime(spelled_out.empty() ? wording->pattern : spelled_out), resource);
  };
  if (limit.tres() == kCpuTres) return word("Cpu", wording->for_cpus);
  if (limit.tres() == kMemoryTres) return word("Memory", wording->for_memory);
  if (limit.tres() == kNodeTres) return word("Node", wording->for_nodes);
  if (limit.tres() == kBillingTres) return word("Billing");
  return word(limit.tres().starts_with(kLicensePrefix) ? "License" : "GRES");
}

}  // namespace spur
