#include "pretend_nodes.hpp"

#include <unistd.h>

#include "model/ids.hpp"
#include "net/link.hpp"

namespace spur::load {
namespace {

// Each node sends a heartbeat every five seconds, as an agent does, and they take turns.
constexpr Duration kTick{50};
constexpr std::size_t kTicksPerHeartbeat = 100;
constexpr std::size_t kDialsAtOnce = 256;

}  // namespace

PretendNodes::PretendNodes(Stage& stage, std::uint16_t port, std::size_t count, Jobs jobs)
    : stage_(stage), port_(port), jobs_(jobs), nodes_(count), redial_(stage.loop()), heartbeat_(stage.loop()) {
  for (std::size_t i = 0; i < count; ++i) {
    nodes_[i].name = fmt::format("n{}", i + 1);
    unlinked_.push_back(&nodes_[i]);
  }
  dial_those_unlinked();
  send_heartbeats();
  stage_.run_until([&] { return counts_.linked == count; });
}

void PretendNodes::dial_those_unlinked() {
  for (std::size_t i = 0; i < kDialsAtOnce && !unlinked_.empty() && amount(*unlinked_.front()); ++i)
    unlinked_.pop_front();
  if (!unlinked_.empty()) redial_.after(Duration{2}, [this] { dial_those_unlinked(); });
}

bool PretendNodes::amount(Node& node) {
  Result<net::Link> link =
      net::dial_local(stage_.loop(), net::Role::kController, port_, net::Role::kAgent, {::geteuid()});
  if (!link) return false;
  node.connection = std::move(link->connection);
  node.connection->start({.on_frame =
                              [this, &node](std::string_view frame) {
                                pb::ToAgent message;
                                if (!net::decode(frame, message)) give_up("the controller has refused a node");
                                take(node, message);
                                stage_.happened();
                              },
                          .on_close = [this, &node](net::Closure /*how*/) { lose_link(node); }});
  pb::FromAgent message;
  pb::Register& hello = *message.mutable_register_node();
  hello.set_name(node.name);
  hello.set_host(node.name);
  hello.set_incarnation("pretend");
  hello.mutable_survey();
  for (const auto& [job, run] : node.runs) *hello.add_runs() = run.report;
  node.connection->send(message);
  return true;
}

void PretendNodes::lose_link(Node& node) {
  node.connection.reset();
  if (std::exchange(node.welcomed, false)) --counts_.linked;
  unlinked_.push_back(&node);
  redial_.after(Duration{2}, [this] { dial_those_unlinked(); });
  stage_.happened();
}

void PretendNodes::send_heartbeats() {
  pb::FromAgent message;
  message.mutable_heartbeat();
  for (std::size_t i = ticks_++ % kTicksPerHeartbeat; i < nodes_.size(); i += kTicksPerHeartbeat) {
    if (nodes_[i].welcomed) nodes_[i].connection->send(message);
  }
  heartbeat_.after(kTick, [this] { send_heartbeats(); });
}

void PretendNodes::take(Node& node, const pb::ToAgent& message) {
  if (message.has_refusal()) give_up(message.refusal());
  if (message.has_welcome() && !std::exchange(node.welcomed, true)) ++counts_.linked;
  if (message.has_reconfigure()) {
    pb::FromAgent answer;
    answer.mutable_survey();
    node.connection->send(answer);
  }
  const pb::RunOrder& order = message.order();
  if (order.has_launch()) return launch(node, order);
  if (order.has_sample()) {
    pb::FromAgent answer;
    *answer.mutable_sample()->mutable_run() = order.run();
    answer.mutable_sample()->set_serial(order.sample().serial());
    return node.connection->send(answer);
  }
  const auto run = node.runs.find(order.run().job());
  if (run == node.runs.end()) return;
  if (order.has_stop() && !run->second.report.released()) {
    if (run->second.has_script) ++counts_.harmed;
    end(node, run->second);
  } else if (order.has_forget()) {
    if (run->second.has_script) ++counts_.finished;
    node.runs.erase(run);
  }
}

void PretendNodes::launch(Node& node, const pb::RunOrder& order) {
  const auto [entry, is_new] = node.runs.try_emplace(order.run().job());
  if (!is_new) {
    ++counts_.harmed;
    return;
  }
  Run& run = entry->second;
  *run.report.mutable_run() = order.run();
  *run.report.mutable_origin() = order.launch().origin();
  run.has_script = order.launch().node_index() == 0;
  if (!run.has_script) return;
  ++counts_.started;
  if (jobs_ == Jobs::kEndAtOnce) return end(node, run);
  scripts_.emplace_back(&node, order.run().job());
}

void PretendNodes::end(Node& node, Run& run) {
  const std::int64_t now = to_epoch(wall_clock());
  run.report.mutable_end()->set_cause(run.has_script ? pb::RunEnd::SCRIPT_ENDED : pb::RunEnd::STOPPED);
  run.report.mutable_end()->set_time(now);
  run.report.set_released(true);
  if (run.has_script) {
    pb::StepEnd& script = *run.report.add_steps();
    script.set_step(number(kBatchStep));
    script.set_time(now);
    script.mutable_usage()->set_tasks(1);
    script.mutable_usage()->set_user_microseconds(1000);
    script.mutable_usage()->mutable_rss_kb()->set_total(2000);
  }
  pb::FromAgent message;
  *message.mutable_report() = run.report;
  if (node.connection) node.connection->send(message);
}

void PretendNodes::end_a_job() {
  std::swap(scripts_.at(random_() % scripts_.size()), scripts_.back());
  const auto [node, job] = scripts_.back();
  scripts_.pop_back();
  end(*node, node->runs.at(job));
}

}  // namespace spur::load
