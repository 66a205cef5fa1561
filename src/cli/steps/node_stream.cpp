#include "cli/steps/node_stream.hpp"

#include <algorithm>

#include "client/controller_route.hpp"
#include "net/carried_channels.hpp"

namespace spur::cli {
namespace {

constexpr Duration kLongestRedialDelay{500};
// A node that has once answered is tried for as long as the controller believes in the step.
constexpr Seconds kPatienceAtStart{60};
constexpr Seconds kPatienceAfterEnd{10};
constexpr Seconds kSilenceAfterEnd{3};
constexpr Duration kLongestCarried{250};

pb::StreamOpen naming_step(pb::StreamOpen open, const pb::StepRecord& step) {
  open.set_job(step.job());
  open.set_attempt(step.attempt());
  open.set_step(step.id());
  return open;
}

}  // namespace

std::unique_ptr<net::Pending> dial_step(ControllerClient& client, const pb::StepGrant& grant, int node,
                                        pb::StreamOpen open, net::OnDialled done) {
  const pb::StepRecord& step = grant.step();
  return dial_node(client.loop(), client.contact(), step.nodes(node).node(), grant.contacts(node),
                   {fmt::format("{}.{}.{}", step.job(), step.attempt(), step.id()), step.key()},
                   [open = naming_step(std::move(open), step), done = std::move(done)](Result<net::Link> link) {
                     if (link) link->connection->send(open);
                     done(std::move(link));
                   });
}

NodeStream::NodeStream(ControllerClient& client, const pb::StepGrant& grant, int node, bool observer, Handlers handlers)
    : client_(client),
      grant_(grant),
      node_(node),
      observer_(observer),
      handlers_(std::move(handlers)),
      stream_({.on_message = [this](pb::FromSupervisor& message) { on_message(message); },
               .on_acknowledged =
                   [this] {
                     // A supervisor's first word on any connection is an acknowledgement.
                     ever_answered_ = answered_ = true;
                     handlers_.on_room();
                   },
               .on_detached = [this](net::Closure closure) { on_detached(closure); }}),
      timer_(client.loop()),
      silence_(client.loop()),
      give_up_at_(Clock::now() + kPatienceAtStart) {}

void NodeStream::open() {
  const pb::StepRecord& step = grant_.step();
  const std::string& name = step.nodes(node_).node();
  const bool may_be_carried = !observer_ && std::cmp_less_equal(step.nodes_size(), net::kMostCarriedChannels) &&
                              !is_this_node(client_.contact(), name, grant_.contacts(node_));
  std::unique_ptr<net::Connection> carried = may_be_carried ? client_.open_carried(step.job(), name) : nullptr;
  if (!carried) return dial();
  carried->send(naming_step({}, step));
  stream_.attach(std::move(carried));
  timer_.after(kLongestCarried, [this] { dial(); });
}

void NodeStream::dial() {
  if (closed_) return;
  timer_.cancel();
  pb::StreamOpen open;
  open.set_observer(observer_);
  dialling_ = dial_step(client_, grant_, node_, std::move(open),
                        [this](Result<net::Link> link) { on_dialled(std::move(link)); });
}

void NodeStream::on_dialled(Result<net::Link> link) {
  if (closed_) return;
  if (!link) return retry(link.error(), link.error().code == Errc::kDenied);
  answered_ = false;
  stream_.attach(std::move(link->connection));
  watch_for_silence();
}

void NodeStream::on_message(pb::FromSupervisor& message) {
  if (message.has_finished()) {
    closed_ = true;
    stream_.acknowledge();
  }
  watch_for_silence();
  handlers_.on_message(message);
}

// A step that is over has all its output on the way, so silence means a cut link, which TCP takes minutes to notice.
void NodeStream::watch_for_silence() {
  if (!over_) return;
  silence_.after(kSilenceAfterEnd, [this] {
    if (closed_ || !stream_.attached()) return;
    stream_.detach();
    on_detached(net::Closure::kBroken);
  });
}

void NodeStream::on_detached(net::Closure closure) {
  if (closed_) return;
  if (!std::exchange(answered_, false)) {
    return retry({.message = "its agent does not know the step"}, closure != net::Closure::kBroken);
  }
  if (observer_) {  // Its supervisor keeps nothing to resume from.
    closed_ = true;
    return handlers_.on_lost({.message = "the connection broke"});
  }
  delay_ = {};
  give_up_at_ = impatient_ ? std::optional(Clock::now() + kPatienceAfterEnd) : std::nullopt;
  dial();
}

// A refusal is tried again too: the controller's word may not have reached the agent yet.
void NodeStream::retry(const Error& error, bool refused) {
  // The carried connection may still be bringing the step's last words.
  const bool hopeless = over_ && !stream_.attached() && (refused || !ever_answered_);
  if (hopeless || (give_up_at_ && Clock::now() > *give_up_at_)) {
    closed_ = true;
    if (!hopeless) return handlers_.on_lost(error);
    return handlers_.on_lost(
        {.message = ever_answered_ ? "its supervisor has gone" : "the step ended before it began"});
  }
  delay_ = std::clamp(2 * delay_, Duration(1), kLongestRedialDelay);
  timer_.after(delay_, [this] { dial(); });
}

void NodeStream::lose_patience() {
  if (!std::exchange(impatient_, true)) give_up_at_ = Clock::now() + kPatienceAfterEnd;
}

void NodeStream::expect_no_more() {
  over_ = true;
  lose_patience();
  watch_for_silence();
}

void NodeStream::send(pb::ToSupervisor message) {
  const std::size_t data_bytes = message.input().size();
  if (!closed_) stream_.send(std::move(message), data_bytes);
}

}  // namespace spur::cli
