#include "pretend_users.hpp"

#include <unistd.h>

#include "base/host.hpp"
#include "net/link.hpp"

namespace spur::load {
namespace {

// As many as the controller takes in hand for one user.
constexpr std::size_t kConnections = 64;
constexpr std::size_t kRequestsOnEach = 4;

std::unique_ptr<net::Connection> connect(Stage& stage, std::uint16_t port) {
  for (Timer pause(stage.loop());;) {
    Result<net::Link> link =
        net::dial_local(stage.loop(), net::Role::kController, port, net::Role::kCommand, {0, ::geteuid()});
    if (link) return std::move(link->connection);
    bool rested = false;
    pause.after(Duration{5}, [&] {
      rested = true;
      stage.happened();
    });
    stage.run_until([&] { return rested; });
  }
}

}  // namespace

pb::Request plain_submission() {
  pb::Request request;
  pb::JobSpec& spec = *request.mutable_submit()->add_components()->mutable_spec();
  spec.set_name("train.sh");
  spec.set_time_limit_minutes(60);
  spec.set_work_dir("/home/someone/projects/experiment");
  spec.set_submit_dir(spec.work_dir());
  spec.set_command(spec.work_dir() + "/train.sh");
  spec.set_output("slurm-%j.out");
  spec.set_submit_host("login1");
  spec.set_submit_line("sbatch --time=60 train.sh configs/baseline.yaml");
  pb::Payload& payload = *request.mutable_submit()->mutable_payload();
  payload.set_script("#!/bin/sh\nexec python train.py \"$@\"\n");
  payload.mutable_process()->set_environment("SETTINGS=" + std::string(2000, 'x') + '\0');
  return request;
}

PretendUsers::PretendUsers(Stage& stage, std::uint16_t port)
    : stage_(stage), lines_(kConnections), salt_(random_bytes(8)) {
  for (Line& line : lines_) {
    line.connection = connect(stage, port);
    line.connection->start({.on_frame = [this, &line](std::string_view frame) { take_reply(line, frame); },
                            .on_close = [](net::Closure /*how*/) { give_up("the controller has hung up"); }});
    free_.insert(free_.end(), kRequestsOnEach, &line);
  }
  pb::Request ping;
  ping.mutable_ping();
  call(ping);
}

void PretendUsers::send(pb::Request request) {
  Line& line = *free_.front();
  free_.pop_front();
  request.set_tag(++sent_);
  request.set_id(fmt::format("{}{:08x}", salt_, sent_));
  for (std::string& id : std::exchange(line.answered, {})) request.add_answered(std::move(id));
  line.connection->send(request);
}

void PretendUsers::take_reply(Line& line, std::string_view frame) {
  if (!net::decode(frame, last_reply_)) give_up("the controller has refused a command");
  if (last_reply_.has_failure()) give_up(last_reply_.failure().message() + ": " + last_reply_.failure().cause());
  line.answered.push_back(fmt::format("{}{:08x}", salt_, last_reply_.tag()));
  free_.push_back(&line);
  ++answered_;
  stage_.happened();
}

const pb::Reply& PretendUsers::call(pb::Request request) {
  send_many(1, [&] { return std::move(request); });
  return last_reply_;
}

void PretendUsers::send_many(std::size_t count, const MakeRequest& make) {
  const std::size_t last = sent_ + count;
  stage_.run_until([&] {
    while (sent_ < last && has_room()) send(make());
    return answered_ == last;
  });
}

Pollers::Pollers(Stage& stage, std::uint16_t port, std::vector<uid_t> users)
    : stage_(stage), port_(port), users_(std::move(users)), timer_(stage.loop()) {
  poll();
}

void Pollers::poll() {
  const std::size_t serial = polls_++;
  pb::Request request;
  request.set_tag(1);
  pb::JobFilter& filter = *request.mutable_list_jobs()->mutable_filter();
  filter.add_uids(users_[serial % users_.size()]);
  for (const pb::JobState state : {pb::JOB_PENDING, pb::JOB_RUNNING, pb::JOB_SUSPENDED}) filter.add_states(state);
  filter.set_completing(true);
  net::Connection& connection =
      *(open_[serial] =
            must(net::dial_local(stage_.loop(), net::Role::kController, port_, net::Role::kCommand, {::geteuid()}))
                .connection);
  connection.start({.on_frame =
                        [this, serial](std::string_view frame) {
                          pb::Reply reply;
                          if (net::decode(frame, reply)) rows_ += reply.jobs().rows_size();
                          open_.erase(serial);
                        },
                    .on_close = [](net::Closure /*how*/) { give_up("the controller has hung up"); }});
  connection.send(request);
  const auto next = began_ + Duration{1000 * polls_ / users_.size()};
  timer_.after(std::chrono::floor<Duration>(next - std::chrono::steady_clock::now()), [this] { poll(); });
}

}  // namespace spur::load
