#include "client/queries.hpp"

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>

#include "model/index_set.hpp"
#include "model/job_state.hpp"
#include "views/rows/job_row.hpp"

namespace spur {
namespace {

void clear_for_reuse(pb::JobInfo& info) {
  spur::clear_for_reuse(*info.mutable_record());
  std::unique_ptr<pb::JobRecord> record(info.release_record());
  info.Clear();
  info.set_allocated_record(record.release());
}

// `query` is the part of `request` that has the cursor.
template <class Query>
Status visit_pages(ControllerClient& controller, const pb::Request& request, Query& query, View& view,
                   const JobVisitor& visit) {
  std::optional<Result<pb::Reply>> arrived;
  const auto ask = [&] {
    controller.send(request, ControllerClient::Patience::kBrief, [&](Result<pb::Reply> reply) {
      arrived = std::move(reply);
      controller.loop().stop();
    });
  };
  ask();
  do {
    while (!arrived) controller.loop().run();
    // A request's time can run out while the page before it is being printed, as it does when a pager waits.
    if (query.cursor() != 0 && !*arrived && arrived->error().code == Errc::kUnreachable) {
      arrived.reset();
      for (ask(); !arrived;) controller.loop().run();
    }
    const pb::Reply reply = SPUR_TRY(*std::exchange(arrived, std::nullopt));
    const pb::JobList& page = reply.jobs();
    query.set_cursor(page.next());
    // The controller fills the next page while this one is being laid out.
    if (page.next() != 0) ask();
    view.now = from_epoch(page.now());
    view.cluster = page.cluster();
    view.tracked_tres.assign(page.tracked_tres().begin(), page.tracked_tres().end());
    for (const pb::JobInfo& job : page.jobs()) visit(job);
    pb::JobInfo job;
    for (const std::string& row : page.rows()) {
      clear_for_reuse(job);
      if (!job.MergeFromString(row)) return fail("the controller's answer is garbled");
      visit(job);
    }
  } while (query.cursor() != 0);
  return {};
}

bool names_tasks(const pb::JobFilter& filter) {
  return std::any_of(filter.jobs().begin(), filter.jobs().end(), [](const auto& id) { return !id.tasks().empty(); });
}

void append_page(pb::NodeList& all, pb::NodeList page) {
  const auto first = static_cast<std::uint32_t>(all.nodes_size());
  for (pb::NodeInfo& node : *page.mutable_nodes()) all.mutable_nodes()->Add(std::move(node));
  for (const pb::PartitionInfo& part : page.partitions()) {
    for (pb::PartitionInfo& whole : *all.mutable_partitions()) {
      if (whole.partition().name() != part.partition().name()) continue;
      for (const std::uint32_t node : part.nodes()) whole.add_nodes(first + node);
    }
  }
  all.set_next(page.next());
}

}  // namespace

Status visit_queue(ControllerClient& controller, pb::ListJobs query, View& view, const JobVisitor& visit) {
  // Whoever asks for 12_3 is answered with 12_3, though it still waits in its array's shared record.
  const JobVisitor visit_named = [&](const pb::JobInfo& info) {
    IndexSet(info.record().array().waiting()).size() == 1 ? for_each_task(info, visit) : visit(info);
  };
  const JobVisitor& chosen = names_tasks(query.filter()) ? visit_named : visit;
  pb::Request request;
  *request.mutable_list_jobs() = std::move(query);
  return visit_pages(controller, request, *request.mutable_list_jobs(), view, chosen);
}

Status visit_history(ControllerClient& controller, pb::ListHistory query, View& view, const JobVisitor& visit) {
  pb::Request request;
  *request.mutable_list_history() = std::move(query);
  return visit_pages(controller, request, *request.mutable_list_history(), view, visit);
}

Result<pb::NodeList> fetch_nodes(ControllerClient& controller, pb::ListNodes query, View& view) {
  pb::Request request;
  *request.mutable_list_nodes() = std::move(query);
  pb::NodeList all = std::move(*SPUR_TRY(controller.call(request)).mutable_nodes());
  while (!all.next().empty()) {
    request.mutable_list_nodes()->set_after(all.next());
    append_page(all, std::move(*SPUR_TRY(controller.call(request)).mutable_nodes()));
  }
  view.now = from_epoch(all.now());
  view.cluster = all.cluster();
  return all;
}

Result<pb::ReservationList> fetch_reservations(ControllerClient& controller, View& view) {
  pb::Request request;
  request.mutable_list_reservations();
  pb::Reply reply = SPUR_TRY(controller.call(std::move(request)));
  view.now = from_epoch(reply.reservations().now());
  view.cluster = reply.reservations().cluster();
  return std::move(*reply.mutable_reservations());
}

Result<pb::AccountList> fetch_accounts(ControllerClient& controller, pb::ListAccounts query) {
  pb::Request request;
  *request.mutable_list_accounts() = std::move(query);
  return std::move(*SPUR_TRY(controller.call(std::move(request))).mutable_accounts());
}

Result<std::string> fetch_script(ControllerClient& controller, std::uint32_t job) {
  pb::Request request;
  request.mutable_get_script()->set_job(job);
  return SPUR_TRY(controller.call(std::move(request))).script().script();
}

Result<pb::Acted> act_on_jobs(ControllerClient& controller, pb::ActOnJobs order) {
  // A long list goes in parts, so that others are served in between. Only TOP depends on the list as a whole.
  constexpr int kIdsAtOnce = 1000;
  const auto ids = std::move(*order.mutable_filter()->mutable_jobs());
  order.mutable_filter()->clear_jobs();
  pb::Acted acted;
  int sent = 0;
  do {
    const int end = order.action() == pb::ActOnJobs::TOP ? ids.size() : std::min(sent + kIdsAtOnce, ids.size());
    pb::Request request;
    *request.mutable_act_on_jobs() = order;
    request.mutable_act_on_jobs()->mutable_filter()->mutable_jobs()->Add(ids.begin() + sent, ids.begin() + end);
    acted.MergeFrom(SPUR_TRY(controller.call(std::move(request))).acted());
    sent = end;
  } while (sent < ids.size());
  return acted;
}

}  // namespace spur
