#include "supervisor/run.hpp"

#include "simulator/node.hpp"

namespace spur::supervisor {
namespace {

pb::RunEnd outcome_of(pb::RunEnd::Cause cause) {
  pb::RunEnd outcome;
  outcome.set_cause(cause);
  return outcome;
}

}  // namespace

Run::Run(Loop& loop, pb::Assignment assignment, OnNews on_news)
    : loop_(loop),
      assignment_(std::move(assignment)),
      folder_(assignment_.folder()),
      on_news_(std::move(on_news)),
      report_(assignment_.claim().report()),
      time_limit_(loop),
      lease_(loop, assignment_.lease(), [this] { follow_lease(); }) {}

Callback Run::in_this_process(Callback callback) {
  return [&loop = loop_, alive = std::weak_ptr(alive_), callback = std::move(callback)] {
    loop.post([alive, callback] {
      if (!alive.expired()) callback();
    });
  };
}

void Run::follow_lease() {
  if (report_.has_end()) return;
  awaits_lease_ ? start() : sim::Node::here().freeze_tasks(to_run_id(report_.run()), lease_.has_ended());
}

void Run::start() {
  awaits_lease_ = lease_.has_ended();
  if (awaits_lease_) return;
  pb::Claim begun;
  begun.set_begun(true);
  if (const Status noted = folder_.append(begun); !noted) {
    pb::RunEnd outcome = outcome_of(pb::RunEnd::NEVER_STARTED);
    outcome.set_detail(noted.error().message);
    outcome.set_node_at_fault(true);
    return end(std::move(outcome));
  }
  const pb::Launch& launch = assignment_.launch();
  pb::RunEnd outcome = outcome_of(pb::RunEnd::SCRIPT_ENDED);
  outcome.mutable_exit()->set_code(sim::Script::read(launch.payload().script()).exit_code);
  sim::Node::here().start_tasks(launch, in_this_process([this, outcome] { end(outcome); }));
  if (launch.has_time_left_ms())
    time_limit_.after(Duration{launch.time_left_ms()}, [this] { end(outcome_of(pb::RunEnd::TIMED_OUT)); });
}

void Run::obey(const pb::RunOrder& order) {
  if (order.has_lease()) lease_.renew(order.lease());
  if (order.has_stop()) end(outcome_of(pb::RunEnd::STOPPED));
}

void Run::end(pb::RunEnd outcome) {
  if (report_.has_end()) return;
  outcome.set_time(to_epoch(wall_clock()));
  pb::RunReport news;
  *news.mutable_end() = std::move(outcome);
  tell(news);
  sim::Node::here().kill_tasks(to_run_id(report_.run()), in_this_process([this] {
                                 pb::RunReport last;
                                 last.set_released(true);
                                 tell(last);
                               }));
}

void Run::tell(const pb::RunReport& news) {
  report_.MergeFrom(news);
  pb::Claim more;
  *more.mutable_report() = report_;
  recorded_ = folder_.append(more).has_value();
  pb::SupervisorNews message;
  *message.mutable_report() = report_;
  message.set_idle(report_.released());
  on_news_(message);
}

}  // namespace spur::supervisor
