#include "supervisor/supervisor.hpp"

#include <sys/socket.h>

#include "base/log.hpp"
#include "node/supervisor_start.hpp"

namespace spur::supervisor {
namespace {

void send_news(net::Connection& link, pb::SupervisorNews news) {
  news.set_version(kSupervisorLinkVersion);
  link.send(news);
}

bool is_too_new(const pb::SupervisorOrder& message) {
  if (message.version() <= kSupervisorLinkVersion) return false;
  log::error("a supervisor of version {} ignores an order of version {}", kSupervisorLinkVersion, message.version());
  return true;
}

}  // namespace

Supervisor::Supervisor(Loop& loop, UniqueFd link, UniqueFd listener)
    : loop_(loop),
      listener_(std::move(listener)),
      listener_watch_(loop, listener_.get()),
      accept_timer_(loop),
      retire_timer_(loop),
      claim_timer_(loop) {
  use_link(net::plain_connection(loop, std::move(link)));
  accept_callers();
}

// Only the agent can reach the socket, since its folder is private.
void Supervisor::accept_callers() {
  while (UniqueFd socket{::accept4(listener_.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC)}) {
    // The usual buffer is smaller than one piece of a busy task's output. The kernel may allow less than this.
    constexpr int kSendBufferBytes = 1 << 20;
    ::setsockopt(socket.get(), SOL_SOCKET, SO_SNDBUF, &kSendBufferBytes, sizeof kSendBufferBytes);
    const auto caller = callers_.insert(callers_.end(), net::plain_connection(loop_, std::move(socket)));
    (*caller)->start({.on_frame = [this, caller](std::string_view frame) { greet(caller, frame); },
                      .on_close = [this, caller](net::Closure /*closure*/) { callers_.erase(caller); }});
  }
  if (errno == EAGAIN) return listener_watch_.when_readable([this] { accept_callers(); });
  accept_timer_.after(Duration{100}, [this] { accept_callers(); });  // Out of descriptors, most likely.
}

void Supervisor::greet(Caller caller, std::string_view frame) {
  pb::SupervisorOrder first;
  pb::StreamOpen open;
  const bool understood = net::decode(frame, first) && open.ParseFromString(first.stream());
  std::unique_ptr<net::Connection> connection = std::move(*caller);
  callers_.erase(caller);
  if (!understood) return;
  if (first.has_resume()) {
    connection->pause();
    questions_.push_back({first.resume(), std::move(connection)});
    if (!first_link_open_) answer_questions();
    return;
  }
  pb::RunId run;
  run.set_job(open.job());
  run.set_attempt(open.attempt());
  if (has(run) && !is_too_new(first)) run_->accept(std::move(connection), open);
}

void Supervisor::use_link(std::unique_ptr<net::Connection> link) {
  link_ = std::move(link);
  link_->start({.on_frame = [this](std::string_view frame) { obey(frame); },
                .on_close = [this](net::Closure /*closure*/) { lose_link(); }});
  link_->resume();
}

void Supervisor::obey(std::string_view frame) {
  pb::SupervisorOrder message;
  if (!net::decode(frame, message)) return lose_link();
  // An idle one leaves, so that its agent learns that the run never started.
  if (is_too_new(message)) return run_ && !run_is_over_ ? void() : lose_link();
  if (message.has_order() && has(message.order().run())) run_->obey(message.order());
  if (!message.has_assign()) return;
  SPUR_ASSERT(!run_ || run_is_over_);
  retire_timer_.cancel();
  run_.reset();
  run_is_over_ = false;
  run_ = std::make_unique<Run>(loop_, std::move(*message.mutable_assign()),
                               [this](const pb::SupervisorNews& news) { pass_on(news); });
  run_->start();
}

void Supervisor::pass_on(const pb::SupervisorNews& news) {
  if (link_) send_news(*link_, news);
  if (!news.idle()) return;
  run_is_over_ = true;
  retire_timer_.after({}, [this] { retire_run(); });
}

// An outcome that could not be recorded is kept until an agent has been told.
void Supervisor::retire_run() {
  if (run_is_over_ && (link_ || run_->recorded())) {
    run_.reset();
    run_is_over_ = false;
  }
  if (!run_ && !link_) loop_.stop();
}

void Supervisor::lose_link() {
  link_.reset();
  first_link_open_ = false;
  watch_claim();
  answer_questions();
}

void Supervisor::watch_claim() {
  claim_timer_.after(Duration{200}, [this] {
    if (link_ || !run_ || run_is_over_) return;
    run_->end_if_unclaimed();
    watch_claim();
  });
}

void Supervisor::answer_questions() {
  for (Question& question : std::exchange(questions_, {})) {
    pb::SupervisorNews news;
    if (has(question.run)) *news.mutable_report() = run_->report();
    news.set_idle(!has(question.run) || run_is_over_);
    send_news(*question.connection, std::move(news));
    if (has(question.run)) use_link(std::move(question.connection));
  }
  retire_run();
}

bool Supervisor::has(const pb::RunId& run) const { return run_ && to_run_id(run_->report().run()) == to_run_id(run); }

}  // namespace spur::supervisor
