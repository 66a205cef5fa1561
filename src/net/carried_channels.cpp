#include "net/carried_channels.hpp"

#include <deque>

namespace spur::net {

class CarriedChannels::End final : public Connection {
 public:
  End(CarriedChannels& channels, pb::CarriedFrame first)
      : channels_(&channels), number_(first.channel()), next_(std::move(first)), pump_(channels.loop_) {}
  End(const End&) = delete;
  End& operator=(const End&) = delete;
  ~End() override { close(); }

  void start(Handlers handlers) override {
    handlers_ = std::make_shared<const Handlers>(std::move(handlers));
    pump_soon();
  }

  void send(const google::protobuf::MessageLite& message) override { send_frame(message.SerializeAsString()); }

  void send_frame(std::string_view frame) override {
    sent_ += carried_weight(frame);
    if (channels_ == nullptr || sent_ > kMostCarriedBytes) return close();
    next_.set_channel(number_);
    next_.set_frame(frame.data(), frame.size());
    channels_->send_(std::exchange(next_, {}));
  }

  std::size_t backlog() const override { return 0; }
  void pause() override { paused_ = true; }

  void resume() override {
    if (std::exchange(paused_, false)) pump_soon();
  }

  void receive(const std::string& frame) {
    unread_.push_back(frame);
    pump_soon();
  }

  // This ends the channel without a word to the other side.
  void leave() {
    std::exchange(channels_, nullptr)->open_.erase(number_);
    pump_soon();
  }

 private:
  void close() {
    if (channels_ == nullptr) return;
    channels_->send_(closing_frame(number_));
    leave();
  }

  void pump_soon() {
    pump_.after({}, [this] { pump(); });
  }

  // It hands over one frame at a time, because a handler may destroy this object.
  void pump() {
    if (!handlers_ || paused_) return;
    const std::shared_ptr<const Handlers> handlers = handlers_;
    if (!unread_.empty()) {
      const std::string frame = std::move(unread_.front());
      unread_.pop_front();
      pump_soon();
      handlers->on_frame(frame);
    } else if (channels_ == nullptr && !std::exchange(close_reported_, true)) {
      handlers->on_close(Closure::kBroken);
    }
  }

  CarriedChannels* channels_;  // This is null once the channel has ended.
  std::uint64_t number_;
  pb::CarriedFrame next_;
  std::size_t sent_ = 0;
  std::deque<std::string> unread_;
  std::shared_ptr<const Handlers> handlers_;
  bool paused_ = false;
  bool close_reported_ = false;
  Timer pump_;
};

std::unique_ptr<Connection> CarriedChannels::open(pb::CarriedFrame first) {
  const std::uint64_t number = first.channel();
  if (const auto earlier = open_.find(number); earlier != open_.end()) earlier->second->leave();
  auto end = std::make_unique<End>(*this, std::move(first));
  open_[number] = end.get();
  return end;
}

void CarriedChannels::deliver(const pb::CarriedFrame& frame) {
  const auto end = open_.find(frame.channel());
  if (end == open_.end()) return;
  frame.closed() ? end->second->leave() : end->second->receive(frame.frame());
}

void CarriedChannels::break_all() {
  while (!open_.empty()) open_.begin()->second->leave();
}

}  // namespace spur::net
