#include "cli/wait/job_news.hpp"

#include "model/failure.hpp"
#include "syntax/job_ids.hpp"

namespace spur::cli {

Result<std::unique_ptr<ControllerClient>> reach_controller() {
  std::unique_ptr<ControllerClient> client = SPUR_TRY(ControllerClient::open());
  pb::Request request;
  request.mutable_ping();
  SPUR_CHECK(client->call(std::move(request)));
  return client;
}

Result<std::vector<pb::JobSelector>> read_job_ids(const std::string& list) {
  Result<std::vector<pb::JobSelector>> jobs = parse_job_ids(list);
  if (!jobs || jobs->empty()) {
    return fail(Error{.message = fmt::format("'{}' is not a job's id", list),
                      .cure = "write 12 for a job, 12_3 or 12_[3-7] for tasks of an array, or 12+1 for a component"});
  }
  for (const pb::JobSelector& job : *jobs) {
    if (!job.has_step()) continue;
    return fail(Error{.message = fmt::format("{} is a step", format_job_id(job)), .cure = "name the job alone"});
  }
  return jobs;
}

pb::JobSelector whole_job(std::uint32_t job) {
  pb::JobSelector selector;
  selector.set_job(job);
  return selector;
}

pb::JobSelector one_task(std::uint32_t array, std::uint32_t task) {
  pb::JobSelector selector = whole_job(array);
  pb::IndexRange& range = *selector.add_tasks();
  range.set_first(task);
  range.set_last(task);
  range.set_step(1);
  return selector;
}

pb::Request watch_request(const pb::JobSelector& job, const std::optional<pb::Progress>& seen) {
  pb::Request request;
  *request.mutable_watch_jobs()->mutable_job() = job;
  if (seen) *request.mutable_watch_jobs()->mutable_seen() = *seen;
  return request;
}

Status visit_records(ControllerClient& client, const pb::JobSelector& job,
                     const std::function<void(const pb::JobRecord&)>& visit) {
  pb::Request request;
  pb::ListHistory& query = *request.mutable_list_history();
  *query.mutable_filter()->add_jobs() = job;
  bool found = false;
  do {
    const pb::Reply reply = SPUR_TRY(client.call(request, ControllerClient::Patience::kEndless));
    for (const pb::JobInfo& info : reply.jobs().jobs()) visit(info.record());
    found = found || !reply.jobs().jobs().empty();
    query.set_cursor(reply.jobs().next());
  } while (query.cursor() != 0);
  if (found) return {};
  return fail(Error{.code = Errc::kNotFound, .message = fmt::format("{}: {}", kInvalidJobId, format_job_id(job))});
}

}  // namespace spur::cli
