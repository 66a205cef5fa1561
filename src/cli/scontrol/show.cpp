// scontrol show and completing.
#include <algorithm>

#include "base/text.hpp"
#include "cli/scontrol/session.hpp"
#include "client/own_context.hpp"
#include "client/queries.hpp"
#include "jobspec/host_file.hpp"
#include "model/failure.hpp"
#include "model/job_filter.hpp"
#include "model/job_state.hpp"
#include "syntax/hostlist.hpp"
#include "syntax/times.hpp"
#include "views/json/documents.hpp"
#include "views/records/records.hpp"
#include "views/records/reservation_records.hpp"
#include "views/rows/job_choice.hpp"
#include "views/rows/node_state.hpp"

namespace spur::cli {
namespace {

// What the entity's name was followed by.
using Subject = const std::optional<std::string>&;

// Records as text or, under --json, as a document.
class RecordList {
 public:
  RecordList(Session& session, std::string_view name) : session_(session), name_(name), document_(name, print_part) {}

  template <class MakeRecord, class MakeJson>
  void add(MakeRecord make_record, MakeJson make_json) {
    empty_ = false;
    if (session_.settings.json) return document_.add(make_json());
    text_ += format_record(make_record(), session_.settings.one_line);
    if (text_.size() >= kPrintedPartBytes) print_part(std::exchange(text_, {}));
  }

  bool empty() const { return empty_; }

  Status print() {
    if (session_.settings.json) return session_.print(document_.finish(session_.view));
    if (empty_ && !session_.settings.quiet)
      text_ = fmt::format("No {} in the system\n", name_ == "steps" ? "job steps" : name_);
    return session_.print(text_);
  }

 private:
  Session& session_;
  std::string_view name_;
  JsonDocument document_;
  std::string text_;
  bool empty_ = true;
};

Result<pb::ListJobs> jobs_query(const Session& session, Subject ids) {
  const Result<std::optional<pb::JobFilter>> filter = to_filter({.jobs = ids});
  if (!filter) return fail(Error{.message = std::string(kInvalidJobId), .cure = filter.error().cure});
  pb::ListJobs query;
  *query.mutable_filter() = **filter;
  query.set_with_hidden(session.settings.with_hidden || ids);
  query.set_must_exist(ids.has_value());
  return query;
}

Status visit_jobs(Session& session, Result<pb::ListJobs> query, const JobVisitor& visit) {
  SPUR_CHECK(query);
  return visit_queue(*SPUR_TRY(session.controller()), std::move(*query), session.view, visit);
}

Status show_jobs(Session& session, Subject ids) {
  Result<pb::ListJobs> query = jobs_query(session, ids);
  if (query) query->set_with_forecast(true);
  RecordList list(session, "jobs");
  Status status = visit_jobs(session, std::move(query), [&](const pb::JobInfo& info) {
    const JobRow row(info, session.view);
    list.add([&] { return job_record(row, session.settings.details); }, [&] { return queue_json(row); });
  });
  if (status && ids && list.empty()) status = fail("{}", kInvalidJobId);
  return status ? list.print() : fail_in("slurm_load_jobs error", status.error());
}

Status show_steps(Session& session, Subject ids) {
  Result<pb::ListJobs> query = jobs_query(session, ids);
  if (query) {
    query->set_with_steps(true);
    pick_jobs_on_nodes(*query->mutable_filter());
  }
  const StepChoice steps(query.value_or(pb::ListJobs()).filter());
  RecordList list(session, "steps");
  const Status status = visit_jobs(session, query, [&](const pb::JobInfo& info) {
    for (const pb::StepRecord& step : info.steps()) {
      const StepRow row({info, session.view}, step);
      if (!steps.admits(row.job, step.id())) continue;
      list.add([&] { return step_record(row); }, [&] { return queue_json(row); });
    }
  });
  if (!status) return fail_in("slurm_get_job_steps error", status.error());
  if (ids && list.empty()) return fail("Job step {} not found", *ids);
  return list.print();
}

Result<pb::NodeList> load_cluster(Session& session, pb::ListNodes query, std::string_view context) {
  Result<pb::NodeList> cluster = fetch_nodes(*SPUR_TRY(session.controller()), std::move(query), session.view);
  if (!cluster) return fail_in(context, cluster.error());
  return cluster;
}

Status show_nodes(Session& session, Subject hosts) {
  const bool all = !hosts || *hosts == "ALL";
  const std::vector<std::string> names = SPUR_TRY(expand_hosts(all ? "" : *hosts));
  pb::ListNodes query;
  query.set_with_hidden(session.settings.with_hidden || hosts);
  query.set_without_partitions(true);
  *query.mutable_names() = {names.begin(), names.end()};
  const pb::NodeList cluster = SPUR_TRY(load_cluster(session, std::move(query), "slurm_load_node error"));
  const std::vector<std::vector<std::string>> partitions = partitions_by_node(cluster);
  RecordList list(session, "nodes");
  const auto add = [&](int index) {
    const pb::NodeInfo& node = cluster.nodes(index);
    list.add([&] { return node_record(node, partitions[index], cluster, session.view, session.settings.details); },
             [&] { return node_json(node, partitions[index], cluster, session.view); });
  };
  if (all) {
    for (int index = 0; index < cluster.nodes_size(); ++index) add(index);
    return list.print();
  }
  std::map<std::string_view, int> index_of;
  for (int index = 0; index < cluster.nodes_size(); ++index) index_of.emplace(name_of(cluster.nodes(index)), index);
  for (const std::string& name : names) {
    const auto found = index_of.find(name);
    found != index_of.end() ? add(found->second)
                            : session.complain({.message = fmt::format("Node {} not found", name)});
  }
  return list.empty() ? Status{} : list.print();
}

Status show_partitions(Session& session, Subject name) {
  pb::ListNodes query;
  query.set_with_hidden(session.settings.with_hidden || name);
  query.set_without_nodes(true);
  const pb::NodeList cluster = SPUR_TRY(load_cluster(session, std::move(query), "slurm_load_partitions error"));
  RecordList list(session, "partitions");
  for (const pb::PartitionInfo& info : cluster.partitions()) {
    if (name && *name != info.partition().name()) continue;
    list.add([&] { return partition_record(info, cluster); },
             [&] { return partition_json(info, cluster, session.view); });
  }
  if (name && list.empty()) return fail("Partition {} not found", *name);
  return list.print();
}

Status show_reservations(Session& session, Subject name) {
  const Result<pb::ReservationList> all = fetch_reservations(*SPUR_TRY(session.controller()), session.view);
  if (!all) return fail_in("slurm_load_reservations error", all.error());
  RecordList list(session, "reservations");
  for (int index = 0; index < all->reservations_size(); ++index) {
    const ReservationRow row{all->reservations(index), all->sizes(index), session.view};
    if (name && *name != row.reservation.name()) continue;
    list.add([&] { return reservation_record(row); }, [&] { return reservation_json(row); });
  }
  if (name && list.empty()) return fail("Reservation {} not found", *name);
  return list.print();
}

Status show_licenses(Session& session, Subject name) {
  pb::Request request;
  request.mutable_list_licenses();
  const Result<pb::Reply> reply = session.call(std::move(request));
  if (!reply) return fail_in("slurm_load_license error", reply.error());
  session.view.now = from_epoch(reply->licenses().now());
  session.view.cluster = reply->licenses().cluster();
  JsonDocument document("licenses");
  std::string text =
      reply->licenses().licenses().empty() && !session.settings.quiet ? "No licenses configured in Slurm.\n" : "";
  for (const pb::LicenseList::License& license : reply->licenses().licenses()) {
    if (name && !equal_ignoring_case(*name, license.name())) continue;
    if (session.settings.json) document.add(license_json(license));
    text += license_text(license, session.settings.one_line);
  }
  return session.print(session.settings.json ? document.finish(session.view) : text);
}

Status show_config(Session& session, Subject /*subject*/) {
  pb::Request request;
  request.mutable_get_config();
  const Result<pb::Reply> reply = session.call(std::move(request));
  if (!reply) return fail_in("slurm_load_ctl_conf error", reply.error());
  JsonObject json;
  std::string text = fmt::format("Configuration data as of {}\n", session.view.date(to_epoch(wall_clock())));
  for (const pb::Setting& setting : reply->config().settings()) {
    if (session.settings.json) json.text("config/" + setting.key(), setting.value());
    text += printable(fmt::format("{:<23} = {}", setting.key(), setting.value())) + '\n';
  }
  if (session.settings.json) return session.print(json.dump() + '\n');
  SPUR_CHECK(session.print(text + '\n'));
  return ping(session, {});
}

Status show_hostnames(Session& session, Subject hosts) {
  std::optional<std::string> list = hosts ? hosts : environment_variable("SLURM_JOB_NODELIST");
  if (!list) list = environment_variable("SLURM_NODELIST");
  if (!list) return fail(Error{.message = "host list is empty", .cure = "give one, or run this inside a job"});
  std::string text;
  for (const std::string& name : SPUR_TRY(expand_hosts(*list))) text += printable(name) + '\n';
  return session.print(text);
}

template <bool Sorted>
Status show_hostlist(Session& session, Subject hosts) {
  if (!hosts) return fail("too few arguments for keyword:show");
  std::vector<std::string> names = SPUR_TRY(read_hosts(*hosts == "-" ? "/dev/stdin" : *hosts, own_context()));
  if (Sorted) std::stable_sort(names.begin(), names.end(), host_before);
  return session.print(printable(fold_hosts(names)) + '\n');
}

struct Entity {
  std::string_view name;
  std::size_t least = 0;
  Status (*show)(Session&, Subject) = nullptr;         // None for those that are not supported.
  Status (*show_by_words)(Session&, Words) = nullptr;  // This is for one that takes more than a name.
};

constexpr Entity kEntities[] = {
    {"jobs", 1, show_jobs},
    {"jobid", 1, show_jobs},
    {"steps", 2, show_steps},
    {"stepid", 2, show_steps},
    {"nodes", 1, show_nodes},
    {"nodename", 1, show_nodes},
    {"partitions", 1, show_partitions},
    {"partitionname", 1, show_partitions},
    {"reservations", 1, show_reservations},
    {"reservationname", 1, show_reservations},
    {"licenses", 1, show_licenses},
    {"licensename", 1, show_licenses},
    {"configuration", 1, show_config},
    {"hostnames", 5, show_hostnames},
    {"hostlist", 5, show_hostlist<false>},
    {"hostlistsorted", 9, show_hostlist<true>},
    {"aliases", 2},
    {"assoc_mgr", 2, nullptr, show_assoc_mgr},
    {"bbstat", 2},
    {"burstbuffer", 2},
    {"daemons", 2},
    {"dwstat", 2},
    {"federation", 1},
    {"resources", 4},
    {"slurmd", 2},
    {"topoconf", 5},
    {"topology", 1, nullptr, show_topology},
};

}  // namespace

Status show(Session& session, Words words) {
  if (words.empty())
    return fail(Error{.message = "too few arguments for keyword:show", .cure = "--help lists what can be shown"});
  const Assignment first(words.front());
  const Entity* entity = find_keyword(kEntities, first.key);
  if (entity == nullptr) {
    return fail(Error{.message = fmt::format("invalid entity:{} for keyword:show ", first.key),
                      .cure = "--help lists what can be shown"});
  }
  if (entity->show_by_words != nullptr) return entity->show_by_words(session, words.subspan(1));
  if (entity->show == nullptr) return not_supported(fmt::format("show {}", entity->name));
  if (words.size() > (first.has_value ? 1U : 2U)) return fail("too many arguments for keyword:show");
  std::optional<std::string> subject;
  if (first.has_value) subject = first.value;
  if (words.size() == 2) subject = words.back();
  return entity->show(session, subject);
}

Status list_completing(Session& session, Words /*words*/) {
  pb::ListJobs query;
  query.mutable_filter()->set_completing(true);
  query.set_with_hidden(session.settings.with_hidden);
  std::string text;
  SPUR_CHECK(visit_jobs(session, query, [&](const pb::JobInfo& info) {
    const JobRow row(info, session.view);
    text += fmt::format("JobId={} EndTime={} CompletingTime={} Nodes(COMPLETING)={} \n", row.job.id(),
                        row.view.date(row.end_time()), full_duration(Seconds{to_epoch(row.view.now) - row.end_time()}),
                        row.node_list());
  }));
  return session.print(text);
}

}  // namespace spur::cli
