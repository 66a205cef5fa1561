#include "net/resumable_stream.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

namespace spur::net {
namespace {

// One direction of a connection, whose frames arrive when the test says so.
struct Wire {
  bool deliver_one() {
    if (frames.empty()) return false;
    const std::string frame = std::move(frames.front());
    frames.pop_front();
    const auto on_frame = receiver.on_frame;
    on_frame(frame);
    return true;
  }

  std::deque<std::string> frames;
  Connection::Handlers receiver;
};

class WireEnd final : public Connection {
 public:
  WireEnd(Wire& out, Wire& in) : out_(out), in_(in) {}
  void start(Handlers handlers) override { in_.receiver = std::move(handlers); }
  void send(const google::protobuf::MessageLite& message) override { send_frame(message.SerializeAsString()); }
  void send_frame(std::string_view frame) override { out_.frames.emplace_back(frame); }
  std::size_t backlog() const override { return 0; }
  void pause() override {}
  void resume() override {}

 private:
  Wire& out_;
  Wire& in_;
};

// srun sending input to a supervisor.
struct StreamPair {
  StreamPair() { reconnect(); }

  // What is on its way is lost.
  void reconnect() {
    forth.frames.clear();
    back.frames.clear();
    sender.attach(std::make_unique<WireEnd>(forth, back));
    receiver.attach(std::make_unique<WireEnd>(back, forth));
  }
  void write(const std::string& data) {
    pb::ToSupervisor message;
    message.set_input(data);
    sender.send(message, data.size());
    written += data;
  }
  void consume_all() { receiver.consume(arrived.size() - std::exchange(consumed, arrived.size())); }
  void settle() {
    while (forth.deliver_one() || back.deliver_one()) continue;
  }

  Wire forth;
  Wire back;
  std::string written;
  std::string arrived;
  std::size_t consumed = 0;
  int breaks = 0;
  ResumableStream<pb::ToSupervisor, pb::FromSupervisor> sender{{[](auto&) {}, [] {}, [this](Closure) { ++breaks; }}};
  ResumableStream<pb::FromSupervisor, pb::ToSupervisor> receiver{
      {[this](pb::ToSupervisor& message) { arrived += message.input(); }, [] {}, [this](Closure) { ++breaks; }}};
};

TEST(ResumableStream, RoomComesBackWhenDataIsConsumedNotWhenItArrives) {
  StreamPair pair;
  pair.write(std::string(kStreamWindowBytes, 'x'));
  pair.settle();
  EXPECT_TRUE(pair.sender.all_delivered());
  EXPECT_EQ(pair.sender.room(), 0U);
  pair.consume_all();
  pair.settle();
  EXPECT_EQ(pair.sender.room(), kStreamWindowBytes);
}

TEST(ResumableStream, BreaksOffOnAGapOrOnAnAcknowledgementOfWhatWasNeverSent) {
  StreamPair pair;
  pair.settle();
  pair.write("lost");
  pair.write("next");
  pair.forth.frames.pop_front();
  pb::FromSupervisor forged;
  forged.mutable_ack()->set_received(3);
  pair.back.frames.push_back(forged.SerializeAsString());
  pair.settle();
  EXPECT_EQ(pair.breaks, 2);
  EXPECT_EQ(pair.arrived, "");
}

TEST(ResumableStream, LosesAndDoublesNothingWhereverItIsCutAndNeverStaysStuck) {
  EXPECT_TRUE(rc::check([] {
    StreamPair pair;
    char letter = 0;
    for (const int move : *rc::gen::container<std::vector<int>>(rc::gen::resize(100, rc::gen::inRange(0, 8)))) {
      if (move == 0) pair.reconnect();
      if (move == 1) pair.consume_all();
      if (move == 2) pair.back.deliver_one();
      if (move == 3 || move == 4) pair.forth.deliver_one();
      if (move > 4) pair.write(std::string(std::min<std::size_t>(pair.sender.room(), 20000 * move), ++letter));
      RC_ASSERT(pair.written.size() - pair.consumed <= kStreamWindowBytes);
    }
    pair.settle();
    pair.consume_all();
    pair.settle();
    RC_ASSERT(pair.arrived.compare(pair.written) == 0);
    RC_ASSERT(pair.sender.room() > 0U);
    RC_ASSERT(pair.breaks == 0);
  }));
}

}  // namespace
}  // namespace spur::net
