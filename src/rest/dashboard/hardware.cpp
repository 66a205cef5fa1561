// Nodes and GPUs under /spur/v1.
#include "rest/hardware.hpp"

#include "cli/free/free_json.hpp"
#include "cli/scontrol/change_words.hpp"
#include "cli/top/gpu_document.hpp"
#include "model/job_filter.hpp"
#include "rest/job_lines.hpp"
#include "views/json/documents.hpp"
#include "views/rows/node_state.hpp"

namespace spur::rest {
namespace {

using cli::top::SeenGpu;

// The node's GPUs are two short lists, which keeps the answer small for ten thousand nodes.
JsonObject node_line_json(const pb::NodeInfo& node, const std::vector<std::string>& partitions,
                          std::span<const SeenGpu> gpus) {
  std::vector<std::string> states;
  std::vector<double> percents;
  for (const SeenGpu& gpu : gpus) {
    states.emplace_back(cli::top::name_of(gpu.state));
    percents.push_back(gpu.use.reading().has_percent() ? gpu.use.reading().percent() : -1.0);
  }
  const NodeState state(node);
  JsonObject json;
  json.text("name", name_of(node));
  json.text("state", state.long_name());
  json.flag("in_service", state.in_service() && !state.silent);
  json.text("reason", node.record().outage().reason());
  json.words("partitions", partitions);
  json.number("cpus", node.hardware().cpus());
  json.number("used_cpus", node.used_cpus());
  json.text("gpu_type", gpus.empty() ? "" : gpus.front().use.type());
  json.words("gpu_states", states);
  json.reals("gpu_percents", percents);
  return json;
}

Status list_node_lines(Call& call) {
  call.reply = *SPUR_TRY(call.snapshot<JsonObject>("node lines", [&]() -> Result<JsonObject> {
    const auto cluster = all_nodes(call);
    SPUR_CHECK(cluster);
    const auto snapshot = all_gpus(call);
    SPUR_CHECK(snapshot);
    std::map<std::string_view, std::span<const SeenGpu>> gpus_of;
    for (const SeenGpu& gpu : (*snapshot)->gpus) {
      std::span<const SeenGpu>& own = gpus_of[gpu.node];
      own = {own.empty() ? &gpu : own.data(), own.size() + 1};
    }
    const std::vector<std::vector<std::string>> partitions = partitions_by_node(**cluster);
    std::vector<JsonObject> nodes;
    for (const pb::NodeInfo& node : (*cluster)->nodes())
      nodes.push_back(node_line_json(node, partitions[nodes.size()], gpus_of[name_of(node)]));
    JsonObject json;
    json.objects("nodes", nodes);
    return json;
  }));
  return {};
}

Result<std::vector<JsonObject>> events_of_node(Call& call) {
  constexpr std::chrono::days kPeriod{31};
  pb::Request request;
  request.mutable_list_events()->set_since(to_epoch(call.view.now - kPeriod));
  request.mutable_list_events()->set_until(to_epoch(call.view.now) + 1);
  const auto list = call.snapshot<pb::EventList>(
      "node events", [&]() -> Result<pb::EventList> { return SPUR_TRY(call.controller().call(request)).events(); });
  std::vector<JsonObject> events;
  if (!list) return list.error().code == Errc::kDenied ? Result<std::vector<JsonObject>>(events) : fail(list.error());
  for (const pb::EventList::NodeEvent& event : (*list)->node_events()) {
    if (event.node() != call.parameter) continue;
    JsonObject& json = events.emplace_back();
    json.text("state", event.state());
    json.text("reason", event.reason());
    json.text("user", event.has_uid() ? call.view.user(event.uid()) : "");
    json.number("start_time", event.start_time());
    json.number("end_time", event.end_time());
  }
  return events;
}

Status get_node_page(Call& call) {
  pb::ListNodes named;
  named.set_with_hidden(true);
  named.add_names(call.parameter);
  const pb::NodeList cluster = SPUR_TRY(fetch_nodes(call.controller(), named, call.view));
  if (cluster.nodes().empty()) return fail(Error{.code = Errc::kNotFound, .message = "Invalid node name specified"});
  cli::top::Query on_node;
  on_node.filter.add_nodes(call.parameter);
  pb::ListJobs query;
  *query.mutable_filter() = on_node.filter;
  pick_jobs_on_nodes(*query.mutable_filter());
  query.set_with_hidden(true);
  std::vector<JsonObject> jobs;
  SPUR_CHECK(visit_queue(call.controller(), query, call.view, [&](const pb::JobInfo& info) {
    if (const JobLine line(JobRow(info, call.view)); line.is_active()) jobs.push_back(line.json());
  }));
  call.reply = cli::top::gpu_document(SPUR_TRY(cli::top::take_snapshot(call.controller(), on_node)));
  call.reply.object("node", node_json(cluster.nodes(0), partitions_by_node(cluster).front(), cluster, call.view));
  call.reply.objects("jobs", jobs);
  call.reply.objects("events", SPUR_TRY(events_of_node(call)));
  return {};
}

Status change_node(Call& call, std::vector<std::string> words) {
  words.insert(words.begin(), "NodeName=" + call.parameter);
  pb::Request request = SPUR_TRY(cli::read_update(words));
  SPUR_CHECK(call.controller().call(std::move(request)));
  call.snapshots.forget_all();
  return {};
}

Status drain_node(Call& call) {
  return change_node(call, {"State=DRAIN", "Reason=" + call.body.text("reason").value_or("")});
}

Status get_gpus(Call& call) {
  call.reply = cli::top::gpu_document(*SPUR_TRY(all_gpus(call)));
  return {};
}

Status get_free(Call& call) {
  pb::Request request;
  request.mutable_list_free();
  call.reply = cli::free_json(SPUR_TRY(call.controller().call(std::move(request))).free());
  return {};
}

constexpr Route kHardwareRoutes[] = {
    {"GET", "nodes", "List every node with the state and use of its GPUs", list_node_lines},
    {"GET", "node/{node_name}", "Show a node with its GPUs, its jobs and its events", get_node_page},
    {"POST", "node/{node_name}/drain", "Drain a node", drain_node, "", R"({"reason": "fan 2"})"},
    {"POST", "node/{node_name}/resume", "Put a node back in service",
     [](Call& call) { return change_node(call, {"State=RESUME"}); }},
    {"GET", "gpus", "Show every GPU, as `spur top` does", get_gpus},
    {"GET", "free", "Show what the caller could have at once, as `spur free` does", get_free},
};

}  // namespace

std::span<const Route> hardware_routes() { return kHardwareRoutes; }

}  // namespace spur::rest
