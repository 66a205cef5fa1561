// What a step's tasks on this node write, read from their pipes as fast as srun takes it.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <utility>

#include "base/fd.hpp"
#include "event/loop.hpp"
#include "supervisor/step/stream_clients.hpp"

namespace spur::supervisor {

class TaskOutput {
 public:
  TaskOutput(Loop& loop, StreamClients& stream_clients) : loop_(loop), stream_clients_(stream_clients) {}

  // `fd` is non-blocking.
  void add(std::uint32_t rank, bool is_error, UniqueFd fd);

  // srun may have room again.
  void resume();

  // These send what is in the pipes now, room or not, so that a slow reader keeps no resources from the next step.
  // That is no more than the pipes hold.
  void drain(std::uint32_t rank);
  void drain_and_close();

 private:
  using Key = std::pair<std::uint32_t, bool>;
  struct Source {
    Source(Loop& loop, UniqueFd descriptor) : fd(std::move(descriptor)), watch(loop, fd.get()) {}
    UniqueFd fd;
    Watch watch;
  };

  void await(Key key);
  // Returns how much it sent. A source that has ended is removed.
  std::size_t forward(Key key);
  void drain(Key key);

  Loop& loop_;
  StreamClients& stream_clients_;
  std::map<Key, Source> sources_;
  std::deque<Key> stalled_;  // In order of arrival, so that every task gets its turn.
};

}  // namespace spur::supervisor
