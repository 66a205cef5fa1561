// A step's standard input on this node. Each task gets a copy. Often only rank 0 reads it while the others wait for
// that rank, so the slowest sets the pace only once it is far behind.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>

#include "base/fd.hpp"
#include "event/loop.hpp"

namespace spur::supervisor {

class TaskInput {
 public:
  explicit TaskInput(Loop& loop) : loop_(loop) {}

  // `fd` is non-blocking. What has been written so far is kept for it until begin().
  void add(std::uint32_t rank, UniqueFd fd);
  void begin();
  void remove(std::uint32_t rank);

  // Empty data is the end. `on_consumed` may be called from inside any member.
  void write(std::string data, Callback on_consumed);

 private:
  struct Chunk {
    std::string data;
    Callback on_consumed;
  };
  struct Reader {
    Reader(Loop& loop, UniqueFd descriptor) : fd(std::move(descriptor)), watch(loop, fd.get()) {}
    UniqueFd fd;
    Watch watch;
    std::uint64_t chunk = 0;  // Counted from the start of the input.
    std::size_t offset = 0;
    bool full = false;
  };

  // Returns whether it wants more.
  bool feed(Reader& reader);
  void feed_all();

  Loop& loop_;
  std::map<std::uint32_t, Reader> readers_;
  std::deque<Chunk> chunks_;
  std::uint64_t first_chunk_ = 0;
  std::uint64_t first_unconsumed_ = 0;  // The chunks before this one have had their `on_consumed`.
  std::size_t consumed_bytes_ = 0;      // Of those that are still kept.
  bool begun_ = false;
  bool ended_ = false;
};

}  // namespace spur::supervisor
