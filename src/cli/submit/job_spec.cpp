// From a command's options to the request for a new job.
#include <algorithm>
#include <filesystem>

#include "base/host.hpp"
#include "base/text.hpp"
#include "cli/submit/job_options.hpp"
#include "model/limits.hpp"
#include "syntax/hostlist.hpp"
#include "syntax/times.hpp"

namespace spur::cli {
namespace {

constexpr std::size_t kLongestSubmitLine = 16U << 10U;

Status check_tasks(pb::Resources& resources, const Invocation& invocation) {
  if (resources.has_tasks_per_gpu() && (resources.has_gpus_per_task() || resources.has_tasks_per_node())) {
    return fail("--ntasks-per-gpu is mutually exclusive with --gpus-per-task and --ntasks-per-node");
  }
  if (resources.distribution().method() == pb::Distribution::ARBITRARY) {
    if (!resources.has_node_list())
      return fail("--distribution=arbitrary needs --nodelist, --nodefile or SLURM_HOSTFILE");
    const std::size_t names = SPUR_TRY(expand_hosts(resources.node_list())).size();
    if (!resources.has_tasks()) resources.set_tasks(static_cast<std::uint32_t>(names));
  }
  if (resources.has_tasks() && resources.tasks() < resources.min_nodes()) {
    print_hint(invocation, fmt::format("{} nodes would leave some without a task, so the job gets {}",
                                       resources.min_nodes(), resources.tasks()));
    resources.set_min_nodes(resources.tasks());
    resources.set_max_nodes(resources.tasks());
  }
  return {};
}

Result<std::string> as_a_set(std::string_view hosts) {
  std::vector<std::string> names = SPUR_TRY(expand_hosts(hosts));
  std::sort(names.begin(), names.end(), host_before);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return fold_hosts(names);
}

// Order and repeats mean something only to an arbitrary distribution.
Status tidy_hosts(pb::Resources& resources) {
  if (resources.has_node_list() && resources.distribution().method() != pb::Distribution::ARBITRARY) {
    resources.set_node_list(SPUR_TRY(as_a_set(resources.node_list())));
  }
  if (resources.has_excluded_nodes()) resources.set_excluded_nodes(SPUR_TRY(as_a_set(resources.excluded_nodes())));
  return {};
}

// A ".." stays, since the name before it may be a link.
std::string absolute_folder(const std::filesystem::path& here, const std::filesystem::path& folder) {
  std::filesystem::path absolute;
  for (const std::filesystem::path& part : here / folder) {
    if (!part.empty() && part != ".") absolute /= part;
  }
  return absolute;
}

}  // namespace

Status finish_spec(JobOptions& options, const Invocation& invocation, std::string_view command) {
  pb::JobSpec& spec = options.spec();
  SPUR_CHECK(check_gpu_forms(options.resources(), invocation));
  SPUR_CHECK(check_tasks(options.resources(), invocation));
  for (const std::string_view hint : options.hints) print_hint(invocation, hint);
  SPUR_CHECK(tidy_hosts(options.resources()));
  if (spec.time_limit_minutes() != 0 && spec.min_time_minutes() > spec.time_limit_minutes()) {
    return fail("--time-min is more than --time");
  }
  std::error_code error;
  const std::filesystem::path here = std::filesystem::current_path(error);
  if (error) return fail("cannot tell the current folder: {}", error.message());
  spec.set_work_dir(absolute_folder(here, spec.work_dir()));
  spec.set_command(std::string(command));
  spec.set_submit_dir(here);
  spec.set_submit_host(short_host_name());
  spec.set_submit_line(submit_line(invocation));
  if (options.component.ByteSizeLong() > limits::kSpecBytes) {
    return fail("the job's names, paths and lists come to more than {} bytes", limits::kSpecBytes);
  }
  return {};
}

std::string submit_line(const Invocation& invocation) {
  std::string line = (invocation.native ? "spur " : "") + invocation.name;
  if (!invocation.words.empty()) line += " " + join(invocation.words, " ");
  return line.substr(0, kLongestSubmitLine);
}

void add_component(pb::Submit& submit, const JobOptions& options) {
  *submit.add_components() = options.component;
  if (options.uid) submit.set_uid(*options.uid);
  if (options.gid) submit.set_gid(*options.gid);
  if (options.test_only) submit.set_test_only(true);
}

void print_forecast(const Invocation& invocation, const pb::Submitted& submitted) {
  const pb::JobRecord& job = submitted.forecast().record();
  int cpus = 0;
  for (const pb::NodeShare& share : job.nodes()) cpus += share.cpus_size();
  print_notice(invocation, fmt::format("Job {} to start at {} using {} processors on nodes {} in partition {}",
                                       submitted.job(), format_date(from_epoch(submitted.forecast().expected_start())),
                                       cpus, fold_hosts(job.nodes()), job.partition()));
}

}  // namespace spur::cli
