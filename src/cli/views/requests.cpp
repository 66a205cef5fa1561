#include "cli/views/requests.hpp"

namespace spur::cli {
namespace {

// `query` is the part of `request` that has the cursor.
template <class Query>
Status visit_pages(ControllerClient& controller, const pb::Request& request, Query& query, View& view,
                   const JobVisitor& visit) {
  do {
    const pb::Reply reply = SPUR_TRY(controller.call(request));
    const pb::JobList& page = reply.jobs();
    view.now = from_epoch(page.now());
    view.cluster = page.cluster();
    for (const pb::JobInfo& job : page.jobs()) visit(job);
    query.set_cursor(page.next());
  } while (query.cursor() != 0);
  return {};
}

}  // namespace

Status visit_queue(ControllerClient& controller, pb::ListJobs query, View& view, const JobVisitor& visit) {
  pb::Request request;
  *request.mutable_list_jobs() = std::move(query);
  return visit_pages(controller, request, *request.mutable_list_jobs(), view, visit);
}

Status visit_history(ControllerClient& controller, pb::ListHistory query, View& view, const JobVisitor& visit) {
  pb::Request request;
  *request.mutable_list_history() = std::move(query);
  return visit_pages(controller, request, *request.mutable_list_history(), view, visit);
}

Result<pb::NodeList> fetch_nodes(ControllerClient& controller, bool with_hidden, View& view) {
  pb::Request request;
  request.mutable_list_nodes()->set_with_hidden(with_hidden);
  pb::Reply reply = SPUR_TRY(controller.call(std::move(request)));
  view.now = from_epoch(reply.nodes().now());
  view.cluster = reply.nodes().cluster();
  return std::move(*reply.mutable_nodes());
}

Result<std::string> fetch_script(ControllerClient& controller, std::uint32_t job) {
  pb::Request request;
  request.mutable_get_script()->set_job(job);
  return SPUR_TRY(controller.call(std::move(request))).script().script();
}

Result<pb::Acted> act_on_jobs(ControllerClient& controller, pb::ActOnJobs order) {
  pb::Request request;
  *request.mutable_act_on_jobs() = std::move(order);
  return SPUR_TRY(controller.call(std::move(request))).acted();
}

}  // namespace spur::cli
