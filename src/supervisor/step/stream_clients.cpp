#include "supervisor/step/stream_clients.hpp"

#include <algorithm>

namespace spur::supervisor {
namespace {

constexpr std::size_t kMostObservers = 64;
constexpr std::size_t kLatestOutputBytes = 8U << 10U;
constexpr std::size_t kLatestOutputPieces = 128;

// srun may have to hold a window's worth from each node, so only a step with few nodes gets a wide one.
std::size_t output_window(std::size_t nodes) {
  constexpr std::size_t kWidest = 4 * net::kStreamWindowBytes;
  return std::max(kWidest / std::max<std::size_t>(nodes, 1), net::kStreamWindowBytes);
}

}  // namespace

StreamClients::StreamClients(Handlers handlers, std::size_t nodes) : handlers_(std::move(handlers)) {
  const auto on_message = [this](pb::ToSupervisor& message) {
    if (message.has_input()) return take_input(srun_, std::move(*message.mutable_input()));
    handlers_.on_order(message);
  };
  srun_ = std::make_shared<Stream>(Stream::Handlers{on_message, handlers_.on_acknowledged,
                                                    [this](net::Closure /*closure*/) { handlers_.on_presence(); }},
                                   output_window(nodes));
}

void StreamClients::admit(std::unique_ptr<net::Connection> connection, bool observer) {
  if (observer) return admit_observer(std::move(connection));
  srun_->attach(std::move(connection));
  handlers_.on_presence();
}

void StreamClients::admit_observer(std::unique_ptr<net::Connection> connection) {
  std::erase_if(observers_, [](const auto& observer) { return !observer->attached(); });
  if (finished_ || observers_.size() >= kMostObservers) return;
  const auto self = std::make_shared<std::weak_ptr<Stream>>();
  const auto on_message = [this, self](pb::ToSupervisor& message) {
    if (!message.input().empty()) take_input(self->lock(), std::move(*message.mutable_input()));
  };
  observers_.push_back(std::make_shared<Stream>(Stream::Handlers{on_message, [] {}, [](net::Closure /*closure*/) {}}));
  *self = observers_.back();
  observers_.back()->attach(std::move(connection));
  for (const pb::FromSupervisor& message : latest_output_)
    observers_.back()->send(message, message.output().data().size());
}

// Of a long piece, only its last whole lines are kept.
void StreamClients::remember(const pb::TaskOutput& output) {
  std::string_view data = output.data();
  if (data.size() > kLatestOutputBytes) {
    data.remove_prefix(data.size() - kLatestOutputBytes);
    data.remove_prefix(data.find('\n') + 1);
  }
  pb::TaskOutput& kept = *latest_output_.emplace_back().mutable_output();
  kept.set_rank(output.rank());
  kept.set_is_error(output.is_error());
  kept.set_data(data.data(), data.size());
  for (latest_bytes_ += data.size(); latest_bytes_ > kLatestOutputBytes || latest_output_.size() > kLatestOutputPieces;
       latest_output_.pop_front())
    latest_bytes_ -= latest_output_.front().output().data().size();
}

void StreamClients::take_input(const std::shared_ptr<Stream>& from, std::string data) const {
  // The window binds only a client that keeps to it, and this process's memory is not the user's to fill.
  if (from->unconsumed() + data.size() > 2 * net::kStreamWindowBytes) return from->detach();
  from->hold(data.size());
  Callback on_consumed = [sender = std::weak_ptr(from), size = data.size()] {
    if (const auto stream = sender.lock()) stream->consume(size);
  };
  handlers_.on_input(std::move(data), std::move(on_consumed));
}

void StreamClients::tell_all(pb::FromSupervisor message) {
  const std::size_t data_bytes = message.output().data().size();
  finished_ = finished_ || message.finished();
  if (data_bytes != 0) remember(message.output());
  for (const auto& observer : observers_) {
    if (observer->attached() && (data_bytes == 0 || observer->room() > 0)) observer->send(message, data_bytes);
  }
  srun_->send(std::move(message), data_bytes);
}

void StreamClients::tell_output(std::uint32_t rank, bool is_error, std::string_view data) {
  pb::FromSupervisor message;
  message.mutable_output()->set_rank(rank);
  message.mutable_output()->set_is_error(is_error);
  message.mutable_output()->set_data(data.data(), data.size());
  tell_all(std::move(message));
}

}  // namespace spur::supervisor
