#include "cli/sbcast/broadcast.hpp"

#include <sys/stat.h>

#include "base/file.hpp"
#include "cli/srun/step_request.hpp"
#include "cli/steps/running_step.hpp"
#include "model/job_state.hpp"

namespace spur::cli {
namespace {

std::int64_t to_nanoseconds(const timespec& time) { return time.tv_sec * 1'000'000'000 + time.tv_nsec; }

Result<pb::Delivery> describe_delivery(const Broadcast& file, int fd) {
  struct stat facts {};
  if (::fstat(fd, &facts) != 0) return fail_errno(file.source.native());
  if (!S_ISREG(facts.st_mode)) return fail("{}: not a regular file", file.source.native());
  const auto destination =
      file.destination.has_filename() ? file.destination : file.destination / file.source.filename();
  pb::Delivery delivery;
  std::error_code error;
  delivery.set_path(std::filesystem::absolute(destination, error));
  if (error) return fail("{}: {}", destination.native(), error.message());
  delivery.set_size(facts.st_size);
  delivery.set_mode(facts.st_mode & ACCESSPERMS);
  delivery.set_replace(file.replace);
  if (file.keep_times) {
    delivery.set_access_time_ns(to_nanoseconds(facts.st_atim));
    delivery.set_modification_time_ns(to_nanoseconds(facts.st_mtim));
  }
  return delivery;
}

}  // namespace

Status broadcast(const Invocation& invocation, ControllerClient& client, pb::CreateStep step, const Broadcast& file) {
  const UniqueFd source = SPUR_TRY(open_file(file.source, O_RDONLY | O_NONBLOCK));
  pb::StepLaunch launch;
  *launch.mutable_delivery() = SPUR_TRY(describe_delivery(file, source.get()));
  launch.set_work_dir("/");

  step.set_name("sbcast");
  step.set_external_launcher(true);
  step.mutable_resources()->set_tasks_per_node(1);
  const StepLayout layout({SPUR_TRY(create_step(invocation, client, std::move(step), std::nullopt, true))});
  if (file.verbose) {
    print_notice(invocation, fmt::format("sending {} bytes to {} on {}", launch.delivery().size(),
                                         launch.delivery().path(), layout.node_list()));
  }
  RunningStep copying(invocation, client, layout, {.input = source.get()},
                      {.quiet = true, .report_failures = false, .on_interrupt = StepConduct::OnInterrupt::kQuit});
  for (std::size_t node = 0; node < layout.nodes().size(); ++node) copying.launch(node, launch);
  const int status = shell_status(copying.follow());
  copying.await_release();
  copying.flush();
  if (status != 0) return fail("{} was not copied to every node", file.source.native());
  return {};
}

}  // namespace spur::cli
