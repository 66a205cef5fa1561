#include "cli/logs/log_tail.hpp"

#include "cli/logs/job_log.hpp"
#include "cli/wait/job_news.hpp"

namespace spur::cli {

Result<std::string> error_output_tail(ControllerClient& client, const pb::JobRecord& job, std::size_t lines) {
  std::string tail;
  const auto keep = [&](std::string_view data) {
    tail += data;
    return Status();
  };
  JobLog log(client, whole_job(job.has_het() ? job.het().leader() : job.id()),
             {.error = true, .last_lines = lines, .last_bytes = 16U << 10U, .patience = Seconds{2}},
             {.on_data = keep, .on_trouble = [](const Error& /*trouble*/) {}});
  SPUR_CHECK(log.show());
  return tail;
}

}  // namespace spur::cli
