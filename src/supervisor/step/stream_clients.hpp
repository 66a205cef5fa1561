// Those who follow a step on this node: its srun, who misses nothing and sets the pace, and any number of sattach
// commands, who first get the latest output and then miss what they are too slow for.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <vector>

#include "net/resumable_stream.hpp"

namespace spur::supervisor {

class StreamClients {
 public:
  struct Handlers {
    std::function<void(pb::ToSupervisor&)> on_order;  // From srun alone.
    // From anyone, though only srun can end it. Call `on_consumed` when the tasks have taken it.
    std::function<void(std::string data, Callback on_consumed)> on_input;
    Callback on_acknowledged;
    Callback on_presence;  // srun has come or gone.
  };

  // The step has so many nodes.
  StreamClients(Handlers handlers, std::size_t nodes);

  void admit(std::unique_ptr<net::Connection> connection, bool observer);

  void tell_srun(pb::FromSupervisor message) { srun_->send(std::move(message)); }
  void tell_all(pb::FromSupervisor message);
  void tell_output(std::uint32_t rank, bool is_error, std::string_view data);

  bool srun_present() const { return srun_->attached(); }
  bool srun_has_room() const { return srun_->room() > 0; }
  bool srun_is_behind() const { return srun_->is_behind(); }
  bool srun_has_everything() const { return srun_->all_delivered(); }

 private:
  using Stream = net::ResumableStream<pb::FromSupervisor, pb::ToSupervisor>;

  void take_input(const std::shared_ptr<Stream>& from, std::string data) const;
  void remember(const pb::TaskOutput& output);
  void admit_observer(std::unique_ptr<net::Connection> connection);

  Handlers handlers_;
  std::shared_ptr<Stream> srun_;
  std::vector<std::shared_ptr<Stream>> observers_;
  std::deque<pb::FromSupervisor> latest_output_;
  std::size_t latest_bytes_ = 0;
  bool finished_ = false;
};

}  // namespace spur::supervisor
