#include "agent/streams.hpp"

#include <csignal>

#include "base/log.hpp"
#include "base/text.hpp"

namespace spur::agent {
namespace {

// Any local user can open streams, so there is a bound on those that have not been admitted. srun dials again.
constexpr std::size_t kMostWaiting = 1024;
constexpr Seconds kStreamPatience{2};
constexpr Seconds kLastFramesPatience{60};
constexpr std::size_t kMostStreamBacklog = 1024U << 10U;

}  // namespace

bool may_join(const net::Peer& peer, const pb::StreamOpen& open, uid_t job_user) {
  if (peer.uid) return *peer.uid == job_user || *peer.uid == 0;
  return peer.key_name == fmt::format("{}.{}.{}", open.job(), open.attempt(), open.step());
}

// A reader that is waiting for its file system would not notice that its link has closed.
Streams::Stream::~Stream() {
  if (const auto reader = log_reader.lock()) reader->signal(SIGKILL);
}

std::optional<std::string> Streams::find_key(const std::string& name) const {
  if (const pb::LogOffer* offer = logs_.find(name)) return offer->key();
  std::vector<std::uint32_t> numbers;
  for (const std::string_view part : split(name, '.')) {
    const std::optional<std::uint32_t> number = to_integer<std::uint32_t>(part);
    if (!number) return std::nullopt;
    numbers.push_back(*number);
  }
  if (numbers.size() != 3) return std::nullopt;
  return runs_.key_of({JobId{numbers[0]}, Attempt{numbers[1]}}, StepId{numbers[2]});
}

void Streams::admit(net::Link client) {
  if (waiting_.size() >= kMostWaiting) waiting_.pop_front();
  const auto stream = waiting_.emplace(waiting_.end(), loop_, std::move(client));
  stream->patience.after(kStreamPatience, [this, stream] { waiting_.erase(stream); });
  stream->client.connection->start({.on_frame = [this, stream](std::string_view frame) { read_opening(stream, frame); },
                                    .on_close = [this, stream](net::Closure /*closure*/) { waiting_.erase(stream); }});
}

void Streams::read_opening(Handle stream, std::string_view frame) {
  if (!net::decode(frame, stream->open.emplace())) {
    waiting_.erase(stream);
    return;
  }
  stream->client.connection->pause();
  join(stream);
}

void Streams::step_opened() {
  for (auto next = waiting_.begin(); next != waiting_.end();) {
    const auto stream = next++;
    if (stream->open) join(stream);
  }
}

void Streams::offer_log(pb::LogOffer offer) {
  logs_.offer(std::move(offer));
  step_opened();
}

void Streams::join(Handle stream) {
  const pb::StreamOpen& open = *stream->open;
  if (!open.log_ticket().empty()) return join_log(stream);
  if (open.has_login()) return join_login(stream);
  const RunId run{JobId{open.job()}, Attempt{open.attempt()}};
  if (!runs_.key_of(run, StepId{open.step()})) return;
  Result<std::unique_ptr<net::Connection>> supervisor = fail("it is another user's");
  if (may_join(stream->client.peer, open, *runs_.user_of(run))) supervisor = runs_.open_stream(open);
  if (!supervisor) {
    log::warning("refused a stream of step {}.{}: {}", open.job(), open.step(), supervisor.error().message);
    waiting_.erase(stream);
    return;
  }
  connect(stream, std::move(*supervisor));
}

void Streams::join_log(Handle stream) {
  if (logs_.find(stream->open->log_ticket()) == nullptr) return;
  Result<LogReaders::Started> reader =
      logs_.start(stream->client.peer, stream->open->log_ticket(), stream->open->log_key());
  if (!reader) {
    net::refuse(*stream->client.connection, reader.error());
    waiting_.erase(stream);
    return;
  }
  stream->log_reader = reader->process;
  connect(stream, std::move(reader->connection));
}

// The supervisor of the user's newest job takes the process in, and answers.
void Streams::join_login(Handle stream) {
  pb::StreamOpen& open = *stream->open;
  const std::vector<RunId> runs = runs_.live_runs_of(open.login().uid());
  pb::LoginAnswer answer;
  if (stream->client.peer.uid != 0) {
    answer.set_failure("only root may put a process into a job");
  } else if (runs.empty() || (runs.size() > 1 && open.login().only_if_one_job())) {
    answer.set_outcome(runs.empty() ? pb::LoginAnswer::NO_JOB : pb::LoginAnswer::SEVERAL_JOBS);
  } else {
    open.set_job(number(runs.back().job));
    open.set_attempt(number(runs.back().attempt));
    open.set_step(number(kExternStep));
    Result<std::unique_ptr<net::Connection>> supervisor = runs_.open_stream(open);
    if (supervisor) return connect(stream, std::move(*supervisor));
    answer.set_failure(supervisor.error().message);
  }
  stream->client.connection->send(answer);
  waiting_.erase(stream);
}

void Streams::connect(Handle stream, std::unique_ptr<net::Connection> supervisor) {
  stream->patience.cancel();
  stream->supervisor = std::move(supervisor);
  joined_.splice(joined_.end(), waiting_, stream);
  splice(stream, *stream->client.connection, *stream->supervisor);
  splice(stream, *stream->supervisor, *stream->client.connection);
  stream->client.connection->resume();
}

void Streams::splice(Handle stream, net::Connection& from, net::Connection& to) {
  const auto end = [this, stream] { joined_.erase(stream); };
  from.start({.on_frame =
                  [&from, &to](std::string_view frame) {
                    to.send_frame(frame);
                    if (to.backlog() > kMostStreamBacklog) from.pause();
                  },
              .on_close =
                  [stream, &to, end](net::Closure /*closure*/) {
                    if (std::exchange(stream->closing, true) || to.backlog() == 0) return end();
                    stream->patience.after(kLastFramesPatience, end);
                  },
              .on_drained = [stream, &to, end] { stream->closing ? end() : to.resume(); }});
}

}  // namespace spur::agent
