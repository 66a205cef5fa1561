#include "simulator/users.hpp"

#include <array>

#include "config/controller_identity.hpp"
#include "net/leader_link.hpp"
#include "simulator/door.hpp"

namespace spur::sim {
namespace {

constexpr std::array<uid_t, 2> kUsers{1001, 1002};
constexpr uid_t kStranger = 1003;
constexpr Duration kPatience = Seconds{60};
constexpr Duration kRedial{250};

struct Size {
  std::uint32_t nodes = 1;
  std::uint32_t cpus = 1;
  std::uint64_t memory_mb = 100;
  const char* gres = nullptr;
  std::uint64_t gres_count = 1;
  bool exclusive = false;
};

constexpr std::array kSizes{Size{},
                            Size{.cpus = 2, .memory_mb = 3000},
                            Size{.gres = "gpu"},
                            Size{.gres = "gpu", .gres_count = 2},
                            Size{.gres = "shard"},
                            Size{.nodes = 2},
                            Size{.nodes = 2, .gres = "gpu"},
                            Size{.nodes = 3},
                            Size{.exclusive = true}};

pb::Submit::Component job_of(const Size& size, std::uint32_t minutes) {
  pb::Submit::Component job;
  job.mutable_spec()->set_time_limit_minutes(minutes);
  pb::Resources& asked = *job.mutable_spec()->mutable_resources();
  asked.set_min_nodes(size.nodes);
  asked.set_max_nodes(size.nodes);
  asked.set_cpus_per_task(size.cpus);
  asked.set_memory_per_node_mb(size.memory_mb);
  if (size.exclusive) asked.set_sharing(pb::Resources::EXCLUSIVE);
  if (size.gres != nullptr) {
    asked.add_gres()->set_name(size.gres);
    asked.mutable_gres(0)->set_count(size.gres_count);
  }
  return job;
}

net::LeaderLink::Plan plan_for(Process& process, const Contact& contact, uid_t user) {
  net::LeaderLink::Plan plan{.ask_first = !contact.standbys.empty(), .slowest_redial = kRedial};
  for (const ControllerHost& host : controllers_of(contact)) {
    plan.routes.emplace_back([&process, name = host.name, user](net::OnDialled done) {
      return net::arrive(process.loop, Door::call(process, name, {.uid = user, .gid = user}), std::move(done));
    });
  }
  return plan;
}

class CommandProgram {
 public:
  CommandProgram(Process& process, const Contact& contact, uid_t user, pb::Request request,
                 std::function<void(const pb::Reply&)> on_reply)
      : process_(process),
        request_(std::move(request)),
        on_reply_(std::move(on_reply)),
        link_(process.loop, plan_for(process, contact, user),
              {.on_link = [this] { link_.connection()->send(request_); },
               .on_frame = [this](std::string_view frame) { read(frame); },
               .on_lost = [] {},
               .on_trouble = [](std::size_t /*way*/, const Error& /*trouble*/) {}}),
        patience_(process.loop) {
    patience_.after(kPatience, [this] { process_.loop.stop(); });
  }

 private:
  void read(std::string_view frame) {
    pb::Reply reply;
    SPUR_ASSERT(net::decode(frame, reply));
    if (on_reply_) on_reply_(reply);
    process_.loop.stop();
  }

  Process& process_;
  pb::Request request_;
  std::function<void(const pb::Reply&)> on_reply_;
  net::LeaderLink link_;
  Timer patience_;
};

pb::Request action_request(pb::ActOnJobs::Action action, std::optional<std::uint32_t> job) {
  pb::Request request;
  request.mutable_act_on_jobs()->set_action(action);
  if (job) request.mutable_act_on_jobs()->mutable_filter()->add_jobs()->set_job(*job);
  return request;
}

bool was_done(const pb::Reply& reply) { return reply.has_acted() && reply.acted().refusals().empty(); }

}  // namespace

void Users::run_command(uid_t user, pb::Request request, OnReply on_reply) {
  request.set_tag(1);
  request.set_id(std::to_string(++requests_));
  Process& process = world_.spawn(*this, fmt::format("command {}", requests_));
  process.memory = std::make_shared<CommandProgram>(process, contact_, user, std::move(request), std::move(on_reply));
  ++running_;
  process.on_death = [this] { --running_; };
}

void Users::submit(uid_t user, pb::Submit::Component job, Duration length, std::uint32_t tasks) {
  const Script script{fmt::format("job{}", requests_), length, static_cast<std::uint32_t>(world_.dice.below(3))};
  pb::Request request;
  job.mutable_spec()->set_name(script.job_name);
  *request.mutable_submit()->add_components() = std::move(job);
  request.mutable_submit()->mutable_payload()->set_script(script.text());
  promises_.note_submission(user, script, tasks);
  run_command(user, std::move(request), [this, user, name = script.job_name](const pb::Reply& reply) {
    if (reply.has_failure()) {
      world_.trace("{} is refused: {}", name, reply.failure().message());
      return promises_.note_refusal(name);
    }
    world_.trace("{} is job {}", name, reply.submitted().job());
    promises_.note_acknowledgement(name, reply.submitted().job());
    jobs_.push_back({name, reply.submitted().job(), user});
    // Its launch is on its way just now.
    if (user != 0 && world_.dice.one_in(8)) act_on(jobs_.back(), pb::ActOnJobs::CANCEL);
  });
}

void Users::submit_something() {
  Dice& dice = world_.dice;
  const bool overruns = dice.one_in(15);
  pb::Submit::Component job = job_of(dice.pick(kSizes), overruns ? 1 : 10);
  job.mutable_spec()->set_requeue(!dice.one_in(4));
  job.mutable_spec()->set_survive_node_failure(dice.one_in(8));
  const auto tasks = static_cast<std::uint32_t>(dice.one_in(6) ? 2 + dice.below(3) : 1);
  if (tasks > 1) job.set_array(fmt::format("1-{}%2", tasks));
  if (!jobs_.empty() && dice.one_in(6)) job.set_dependency(fmt::format("afterany:{}", dice.pick(jobs_).id));
  if (!gentle_ && dice.one_in(8)) job.mutable_spec()->set_partitions("urgent");
  // The longest outlast SlurmdTimeout.
  constexpr std::array<Duration, 5> kLongest{Duration{50}, Duration{50}, Seconds{20}, Seconds{20}, Minutes{2}};
  const Duration length = overruns ? Minutes{5} : dice.up_to(dice.pick(kLongest));
  submit(dice.pick(kUsers), std::move(job), length, tasks);
}

void Users::submit_probe(std::uint32_t nodes) { submit(0, job_of({.nodes = nodes, .exclusive = true}, 1), Seconds{1}); }

void Users::act_on(const Submitted& job, pb::ActOnJobs::Action action) {
  world_.trace("{} job {}", pb::ActOnJobs::Action_Name(action), job.id);
  if (action == pb::ActOnJobs::CANCEL) promises_.excuse(job.name);
  if (action == pb::ActOnJobs::REQUEUE) promises_.note_requeue(job.name);
  run_command(job.user, action_request(action, job.id), [this, job, action](const pb::Reply& reply) {
    const bool is_unknown =
        !reply.acted().refusals().empty() && Errc{reply.acted().refusals(0).failure().code()} == Errc::kNotFound;
    world_.expect(!is_unknown || !gentle_, "job {} was acknowledged, and then unknown", job.id);
    if (action == pb::ActOnJobs::CANCEL && was_done(reply)) promises_.note_cancellation(job.name);
  });
}

void Users::meddle_with(const Submitted& job) {
  run_command(kStranger, action_request(pb::ActOnJobs::CANCEL, job.id), [this, job](const pb::Reply& reply) {
    world_.expect(!was_done(reply), "a stranger cancelled job {}", job.id);
  });
}

void Users::do_something() {
  constexpr std::array kActions{pb::ActOnJobs::CANCEL, pb::ActOnJobs::HOLD, pb::ActOnJobs::REQUEUE};
  Dice& dice = world_.dice;
  if (jobs_.empty() || !dice.one_in(4)) return submit_something();
  const Submitted& job = dice.one_in(2) ? jobs_.back() : dice.pick(jobs_);
  dice.one_in(6) ? meddle_with(job) : act_on(job, dice.pick(kActions));
}

void Users::order_takeover() {
  pb::Request request;
  request.mutable_takeover()->set_index(1);
  run_command(0, std::move(request), nullptr);
}

void Users::tidy_up() {
  pb::Request resume;
  resume.mutable_update_nodes()->set_nodes("ALL");
  resume.mutable_update_nodes()->set_state(pb::UpdateNodes::RESUME);
  run_command(0, std::move(resume), nullptr);
  run_command(0, action_request(pb::ActOnJobs::RELEASE, std::nullopt), nullptr);
}

}  // namespace spur::sim
