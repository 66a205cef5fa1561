#include "cli/logs/job_log.hpp"

#include <thread>

#include "cli/logs/log_stream.hpp"
#include "cli/wait/job_news.hpp"
#include "model/job_state.hpp"
#include "node/log_place.hpp"

namespace spur::cli {
namespace {

// An agent or a controller that has been restarted has its link again within this.
constexpr Seconds kWaitForNode{2};
constexpr Duration kFirstLogRetry{50};
constexpr Duration kSlowestLogRetry{5000};

bool may_write_more(const pb::JobRecord& job) { return !is_finished(job); }

pb::Progress running_attempt(std::uint32_t attempt) {
  pb::Progress progress;
  progress.set_total(1);
  progress.set_running(1);
  progress.set_attempt(attempt);
  return progress;
}

Status explained(Status read, const pb::JobRecord& job) {
  if (read) return read;
  Error error = std::move(read.error());
  if (error.code == Errc::kNotFound && !has_ended(job.state())) error.code = Errc::kBusy;
  if (error.code == Errc::kNotFound) error.cause = job.failure();
  return error.system_error != 0 ? fail(std::move(error)) : fail_in(job.nodes(0).node(), std::move(error));
}

}  // namespace

Status JobLog::show() { return read_last_attempt(nullptr); }

Status JobLog::follow(const pb::JobSelector& job) {
  Status read;
  for (pb::Progress now;;) {
    now = SPUR_TRY(client_.call(watch_request(job, now), ControllerClient::Patience::kEndless)).progress();
    handlers_.on_change(now.waiting() != 0);
    const bool has_left_queue = now.total() == 0;
    const bool is_read = last_read_ && !has_left_queue && *last_read_ + now.waiting() >= now.attempt();
    if (!is_read) {
      // What cannot be had of one attempt does not keep the next from being followed.
      if (!read && read.error().code != Errc::kBusy && !is_over(now)) handlers_.on_trouble(read.error());
      read = read_last_attempt(&job);
    }
    const bool may_pass = read || read.error().code == Errc::kBusy || read.error().code == Errc::kNotFound ||
                          read.error().code == Errc::kUnreachable;
    if (is_over(now) || !may_pass || (!read && read.error().code != Errc::kBusy && !last_read_)) return read;
  }
}

Status JobLog::read_last_attempt(const pb::JobSelector* followed) {
  using Clock = std::chrono::steady_clock;
  pb::Request request;
  *request.mutable_open_log()->mutable_job() = record_;
  request.mutable_open_log()->set_error(choice_.error);
  const auto patience = followed != nullptr ? ControllerClient::Patience::kEndless : ControllerClient::Patience::kBrief;
  Clock::time_point last_success = Clock::now();
  for (Duration pause = kFirstLogRetry;; pause = std::min(2 * pause, kSlowestLogRetry)) {
    const pb::LogGrant grant = SPUR_TRY(client_.call(request, patience)).log();
    const pb::JobRecord& job = grant.offer().job();
    if (last_read_ && job.attempt() <= *last_read_) return {};
    const bool follows = followed != nullptr && may_write_more(job);
    const std::uint64_t offset_before = place_ ? place_->offset() : 0;
    Status read = read_granted(grant, follows ? followed : nullptr);
    if (place_ && place_->offset() != offset_before) {
      last_success = Clock::now();
      pause = kFirstLogRetry;
    }
    if (!read && read.error().code == Errc::kUnreachable) {
      // A node that runs the job is tried for as long as the controller believes in it.
      if (follows || Clock::now() + pause < last_success + kWaitForNode) {
        std::this_thread::sleep_for(pause);
        continue;
      }
      read = read_from_this_machine(grant.offer(), read.error());
    }
    last_read_ = job.attempt();
    return explained(std::move(read), job);
  }
}

Status JobLog::read_granted(const pb::LogGrant& grant, const pb::JobSelector* followed) {
  const std::uint32_t attempt = grant.offer().job().attempt();
  LogStream stream(client_, request_for(followed != nullptr), choice_.patience,
                   [&](const pb::LogPiece& piece) { return take(attempt, piece); });
  if (followed == nullptr) return stream.read_from_node(grant);
  const std::uint64_t watch =
      client_.send(watch_request(*followed, running_attempt(attempt)), ControllerClient::Patience::kEndless,
                   [&](const Result<pb::Reply>& /*change*/) { stream.finish(); });
  Status read = stream.read_from_node(grant);
  client_.withdraw(watch);
  return read;
}

Status JobLog::read_from_this_machine(const pb::LogOffer& offer, const Error& why) {
  LogStream stream(client_, request_for(false), choice_.patience / 4,
                   [&](const pb::LogPiece& piece) { return take(offer.job().attempt(), piece); });
  Status read = stream.read_here(offer);
  if (read) {
    handlers_.on_trouble({.message = fmt::format("{}: {}, so this is the file as this machine has it",
                                                 offer.job().nodes(0).node(), why.message)});
  }
  if (read || read.error().system_error != 0) return read;
  return fail(Error{.code = Errc::kUnreachable, .message = why.message, .cause = "here: " + read.error().message});
}

pb::ReadLog JobLog::request_for(bool follow) const {
  pb::ReadLog request;
  request.set_follow(follow);
  if (choice_.last_lines) request.set_last_lines(*choice_.last_lines);
  request.set_last_bytes(choice_.last_bytes);
  if (place_ || last_read_) *request.mutable_from() = place_.value_or(pb::LogPlace());
  return request;
}

Status JobLog::take(std::uint32_t attempt, const pb::LogPiece& piece) {
  if (!place_) place_.emplace();
  place_->set_attempt(attempt);
  move_past(*place_, piece);
  return handlers_.on_data(piece.data());
}

}  // namespace spur::cli
