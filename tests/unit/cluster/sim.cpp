#include "unit/cluster/sim.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "model/failure.hpp"
#include "store/outcomes.hpp"
#include "syntax/hostlist.hpp"
#include "syntax/job_ids.hpp"

namespace spur::test {
namespace {

void name_jobs(pb::JobFilter& filter, std::string_view ids) {
  if (ids.empty()) return;
  for (const pb::JobSelector& selector : must(parse_job_ids(ids))) *filter.add_jobs() = selector;
}

std::string name_of(uid_t uid) {
  const std::map<uid_t, std::string> names{{0, "root"}, {kAnn, "ann"}, {kBob, "bob"}, {kCat, "cat"}, {2000, "dan"}};
  return names.contains(uid) ? names.at(uid) : std::to_string(uid);
}

}  // namespace

Sim::Sim(std::string_view slurm_conf) : site_(site_of(slurm_conf)) {
  for (const NodeDefinition& node : site_.nodes) agents_[node.name];
  replace_store();
}

void Sim::start_controller() {
  cluster_ = std::make_unique<Cluster>(site_, Identity{.host = "head", .spare_key = std::string(32, 'k')},
                                       must(store_->load(now_, site_.policy.min_job_age)), now_);
  for (auto& [name, agent] : agents_) agent.link.reset();
  for (auto& [name, agent] : agents_) connect(name);
}

void Sim::restart_controller() { start_controller(); }

Status Sim::reconfigure(std::string_view slurm_conf) {
  const Site next = site_of(slurm_conf);
  SPUR_CHECK(cluster_->reconfigure(next, nullptr, now_));
  site_ = next;
  settle();
  return {};
}

void Sim::replace_store() {
  store_.reset();
  folder_ = std::make_unique<ScratchFolder>();
  store_ = must(open_sqlite_store(folder_->path()));
  start_controller();
}

void Sim::settle() {
  for (bool quiet = false; !quiet;) {
    Effects effects = cluster_->settle(now_);
    SPUR_ASSERT(effects.records.ByteSizeLong() == 0 || store_->commit({&effects.records, 1}, now_));
    for (const Effects::Reply& reply : effects.replies) late_replies[reply.session].push_back(reply.reply);
    for (const Effects::Mail& sent : effects.mail) mail.push_back(sent.subject);
    for (const Effects::Order& order : effects.orders) {
      for (auto& [name, agent] : agents_) {
        if (agent.link == order.link && !orders_are_lost) hear(name, order.message);
      }
    }
    for (const JobId job : effects.outcome_questions)
      cluster_->on_outcomes(job, must(find_outcomes(*store_, job)), now_);
    for (Effects::Unfinished& unfinished : effects.unfinished) cluster_->go_on(std::move(unfinished), now_);
    quiet = is_hurried || (effects.orders.empty() && effects.outcome_questions.empty() && effects.unfinished.empty() &&
                           cluster_->next_wake().value_or(Time::max()) > now_);
  }
}

void Sim::hear(const std::string& node, const pb::ToAgent& message) {
  if (message.has_order()) return obey(node, message.order());
  const Agent& agent = agents_.at(node);
  pb::FromAgent reply;
  if (message.has_lease_terms()) reply.set_lease_generation(message.lease_terms().generation());
  if (message.has_reconfigure()) reply.mutable_survey();
  if (message.has_roll_call()) {
    reply.mutable_roll_call()->set_serial(message.roll_call().serial());
    reply.mutable_roll_call()->set_steady_ms((now_ - agent.linked_at).count());
  }
  if (reply.ByteSizeLong() != 0) cluster_->on_agent_message({.id = agent.link.value()}, reply, now_);
}

void Sim::obey(const std::string& node, const pb::RunOrder& order) {
  Agent& agent = agents_.at(node);
  const RunId id{JobId{order.run().job()}, Attempt{order.run().attempt()}};
  if (order.has_launch() && !agent.runs.contains(id)) {
    EXPECT_FALSE(started_.contains({node, id})) << "job " << number(id.job) << " started twice on " << node;
    check_ownership(node, order.launch());
    if (order.launch().node_index() == 0) launches.push_back(order.launch().job());
    started_.emplace(node, id);
    Run& run = agent.runs[id];
    run.launch = order.launch();
    *run.report.mutable_run() = order.run();
    *run.report.mutable_origin() = order.launch().origin();
  }
  if (!agent.runs.contains(id)) return;
  Run& run = agent.runs.at(id);
  if (order.has_clock()) run.suspended = order.clock().suspended();
  if (order.clock().has_parking()) run.move = order.clock().parking();
  if (order.clock().has_parking() && !run.move.off_the_gpus() && !run.on_gpus) {
    run.report.set_released(true);  // It is no rival of its own.
    check_ownership(node, run.launch);
    run.report.set_released(false);
    run.on_gpus = true;
  }
  if (order.has_signal())
    signals.push_back(
        fmt::format("{} {}{}", number(id.job), order.signal().signal(), order.signal().steps() ? "" : " batch"));
  if (order.has_open_step()) run.steps.insert(order.open_step().step().id());
  if (order.has_stop_step() && run.steps.erase(order.stop_step().step()) != 0) {
    pb::StepEnd& end = *run.report.add_steps();
    end.set_step(order.stop_step().step());
    end.mutable_exit()->set_signal(SIGKILL);
    report(node, run);
  }
  if (order.has_stop() && !run.report.released()) {
    run.stopping = true;
    if (!stops_are_slow) end_run(node, id, {});
  }
  if (order.has_forget()) agent.runs.erase(id);
}

void Sim::check_ownership(const std::string& node, const pb::Launch& launch) const {
  const pb::NodeShare& newcomer = launch.job().nodes(static_cast<int>(launch.node_index()));
  for (const auto& [id, run] : agents_.at(node).runs) {
    if (run.report.released()) continue;
    const pb::NodeShare& held = run.launch.job().nodes(static_cast<int>(run.launch.node_index()));
    const auto shared_cpu =
        std::find_first_of(held.cpus().begin(), held.cpus().end(), newcomer.cpus().begin(), newcomer.cpus().end());
    const bool both_share = launch.job().jobs_per_cpu() > 1 && run.launch.job().jobs_per_cpu() > 1;
    EXPECT_TRUE(run.suspended || both_share || shared_cpu == held.cpus().end())
        << "a CPU of " << node << " has two owners";
    for (const pb::GpuShare& a : held.gpus()) {
      for (const pb::GpuShare& b : newcomer.gpus()) {
        EXPECT_TRUE(!run.on_gpus || a.index() != b.index() || (a.shards() != 0 && b.shards() != 0))
            << "a GPU of " << node << " has two owners";
      }
    }
  }
}

void Sim::report(const std::string& node, const Run& run) {
  const std::optional<LinkId> link = agents_.at(node).link;
  pb::FromAgent message;
  *message.mutable_report() = run.report;
  if (link) cluster_->on_agent_message({.id = *link}, message, now_);
}

void Sim::end_run(const std::string& node, RunId run, pb::RunEnd end) {
  Run& ended = agents_.at(node).runs.at(run);
  if (end.cause() == pb::RunEnd::NEVER_STARTED) started_.erase({node, run});
  end.set_time(to_epoch(now_));
  *ended.report.mutable_end() = std::move(end);
  ended.report.set_released(true);
  report(node, ended);
}

void Sim::exit_script(std::string_view ids, std::uint32_t code) {
  for (const pb::JobInfo& job : queue(ids)) {
    if (job.record().state() != pb::JOB_RUNNING) continue;
    pb::RunEnd end;
    end.set_cause(pb::RunEnd::SCRIPT_ENDED);
    end.mutable_exit()->set_code(code);
    end_run(job.record().nodes(0).node(), run_of(job.record()), end);
  }
  settle();
}

void Sim::end_step(std::uint32_t job, std::uint32_t step, std::uint32_t code) {
  for (auto& [name, agent] : agents_) {
    for (auto& [id, run] : agent.runs) {
      if (id.job != JobId{job} || run.steps.erase(step) == 0) continue;
      pb::StepEnd& end = *run.report.add_steps();
      end.set_step(step);
      end.mutable_exit()->set_code(code);
      report(name, run);
    }
  }
  settle();
}

void Sim::finish_move(std::uint32_t job, const std::string& node, const std::string& failure) {
  Run& run = agents_.at(node).runs.at(run_of(record(job)));
  ASSERT_GT(run.move.serial(), run.report.parking().serial()) << "job " << job << " is not being moved";
  run.on_gpus = !run.move.off_the_gpus() || !failure.empty();
  run.report.mutable_parking()->set_serial(run.move.serial());
  run.report.mutable_parking()->set_failure(failure);
  report(node, run);
  settle();
}

void Sim::let_stopped_runs_end() {
  for (auto& [name, agent] : agents_) {
    for (auto& [id, run] : agent.runs) {
      if (run.stopping && !run.report.released()) end_run(name, id, {});
    }
  }
  settle();
}

void Sim::disconnect(const std::string& node) {
  if (const auto link = std::exchange(agents_.at(node).link, std::nullopt)) cluster_->on_link_end(*link, now_);
  settle();
}

void Sim::connect(const std::string& node) {
  Agent& agent = agents_.at(node);
  agent.link = LinkId{++serial_};
  agent.linked_at = now_;
  pb::FromAgent message;
  pb::Register& hello = *message.mutable_register_node();
  hello.set_name(node);
  hello.set_host(node);
  hello.set_incarnation(agent.incarnation);
  hello.mutable_survey();
  for (const auto& [id, run] : agent.runs) *hello.add_runs() = run.report;
  cluster_->on_agent_message({.id = *agent.link}, message, now_);
  settle();
}

void Sim::reboot(const std::string& node) {
  disconnect(node);
  agents_.at(node) = {.incarnation = std::to_string(++serial_)};
  connect(node);
}

void Sim::report_faulty_gpus(const std::string& node, const std::vector<std::uint32_t>& indexes) {
  pb::FromAgent message;
  pb::GpuFaults& faults = *message.mutable_gpu_faults();
  for (const std::uint32_t index : indexes) {
    pb::GpuFault& fault = *faults.add_faults();
    fault.set_index(index);
    fault.set_cause(fmt::format("/dev/nvidia{} is gone", index));
  }
  cluster_->on_agent_message({.id = agents_.at(node).link.value()}, message, now_);
  settle();
}

void Sim::pass(Duration duration) {
  const Duration heartbeat = site_.policy.node_timeout == Seconds{0} ? duration : Seconds{10};
  for (const Time until = now_ + duration; now_ < until; settle()) {
    now_ = std::min({until, now_ + heartbeat, cluster_->next_wake().value_or(until)});
    pb::FromAgent message;
    message.mutable_heartbeat();
    for (const auto& [name, agent] : agents_) {
      if (agent.link) cluster_->on_agent_message({.id = *agent.link}, message, now_);
    }
  }
}

void Sim::jump_clock(Duration by) {
  now_ += by;
  settle();
}

std::optional<pb::Reply> Sim::send(pb::Request request, uid_t uid, std::optional<SessionId> session) {
  Caller caller{.session = session.value_or(SessionId{++serial_}), .uid = uid, .gid = uid, .user = name_of(uid)};
  const std::uint64_t tag = ++serial_;
  if (cluster_->needs(uid, request).key) caller.key = fmt::format("secret {}", tag);
  request.set_tag(tag);
  if (request.id().empty()) request.set_id(std::to_string(tag));
  cluster_->on_request(caller, std::move(request), now_);
  settle();
  std::vector<pb::Reply>& replies = late_replies[caller.session];
  const auto own =
      std::find_if(replies.begin(), replies.end(), [&](const pb::Reply& reply) { return reply.tag() == tag; });
  if (own == replies.end()) return std::nullopt;
  pb::Reply reply = *own;
  replies.erase(own);
  return reply;
}

Result<pb::Reply> Sim::call(pb::Request request, uid_t uid) {
  pb::Reply reply = send(std::move(request), uid).value();
  if (reply.has_failure()) return fail(to_error(reply.failure()));
  return reply;
}

Result<std::uint32_t> Sim::try_submit(std::string_view options, uid_t uid) {
  pb::Request request;
  *request.mutable_submit() = submission(options);
  return SPUR_TRY(call(request, uid)).submitted().job();
}

Status Sim::act(pb::ActOnJobs::Action action, std::string_view ids, uid_t uid, const pb::JobUpdate& update) {
  pb::Request request;
  request.mutable_act_on_jobs()->set_action(action);
  *request.mutable_act_on_jobs()->mutable_update() = update;
  name_jobs(*request.mutable_act_on_jobs()->mutable_filter(), ids);
  const pb::Reply reply = SPUR_TRY(call(request, uid));
  if (!reply.acted().refusals().empty()) return fail(to_error(reply.acted().refusals(0).failure()));
  return {};
}

void Sim::update_node(const std::string& name, pb::UpdateNodes::State state) {
  pb::Request request;
  request.mutable_update_nodes()->set_nodes(name);
  request.mutable_update_nodes()->set_state(state);
  if (state != pb::UpdateNodes::RESUME) request.mutable_update_nodes()->set_reason("repair");
  must(call(request));
}

void Sim::sacctmgr(std::string_view line) {
  const std::vector<std::string_view> words = split(line, ' ');
  pb::Request request;
  pb::AccountEdit& edit = *request.mutable_change_accounts()->add_edits();
  pb::AccountEdit::Verb verb{};
  pb::AccountEdit::Entity entity{};
  SPUR_ASSERT(pb::AccountEdit::Verb_Parse(to_upper(words.at(0)), &verb) &&
              pb::AccountEdit::Entity_Parse(to_upper(words.at(1)), &entity));
  edit.set_verb(verb);
  edit.set_entity(entity);
  bool setting = verb == pb::AccountEdit::ADD;
  for (const std::string_view word : std::span(words).subspan(2)) {
    if (word == "set") {
      setting = true;
      continue;
    }
    pb::AccountEdit::Term& term = setting ? *edit.add_set() : *edit.add_where();
    const std::size_t sign = word.find('=');
    term.set_key(sign == std::string_view::npos ? "name" : std::string(word.substr(0, sign)));
    term.set_value(std::string(word.substr(sign + 1)));
  }
  must(call(request));
}

void Sim::end_session(SessionId session, bool closed) {
  cluster_->on_session_end(session, closed, now_);
  settle();
}

std::vector<pb::JobInfo> Sim::queue(std::string_view ids) {
  pb::Request request;
  pb::ListJobs& list = *request.mutable_list_jobs();
  list.set_with_steps(true);
  list.set_with_forecast(true);
  name_jobs(*list.mutable_filter(), ids);
  std::vector<pb::JobInfo> jobs;
  do {
    const pb::Reply reply = must(call(request));
    for (const std::string& row : reply.jobs().rows()) SPUR_ASSERT(jobs.emplace_back().ParseFromString(row));
    list.set_cursor(reply.jobs().next());
  } while (list.cursor() != 0);
  return jobs;
}

std::string Sim::show(std::string_view ids) {
  std::vector<std::string> rows;
  for (const pb::JobInfo& job : queue(ids)) {
    const pb::JobRecord& record = job.record();
    std::string row(is_completing(record) ? "COMPLETING" : state_name(record.state()));
    if (record.state() == pb::JOB_PENDING) row += " " + job.reason();
    if (record.state() == pb::JOB_RUNNING) row += " " + fold_hosts(record.nodes());
    rows.push_back(record.has_array() ? fmt::format("{} {}", format_job_id(record), row) : row);
  }
  std::sort(rows.begin(), rows.end());
  return join(rows, ", ");
}

pb::NodeInfo Sim::node(const std::string& name) {
  pb::Request request;
  request.mutable_list_nodes();
  const pb::Reply reply = must(call(request));
  return *std::find_if(reply.nodes().nodes().begin(), reply.nodes().nodes().end(),
                       [&](const pb::NodeInfo& node) { return node.record().name() == name; });
}

int Sim::times_started(std::uint32_t job) const {
  std::set<Attempt> attempts;
  for (const auto& [node, run] : started_) {
    if (run.job == JobId{job}) attempts.insert(run.attempt);
  }
  return static_cast<int>(attempts.size());
}

}  // namespace spur::test
