#include "supervisor/step/task_input.hpp"

#include <algorithm>
#include <cerrno>

namespace spur::supervisor {

void TaskInput::add(std::uint32_t rank, UniqueFd fd) { readers_.try_emplace(rank, loop_, std::move(fd)); }

void TaskInput::begin() {
  begun_ = true;
  feed_all();
}

void TaskInput::remove(std::uint32_t rank) {
  if (readers_.erase(rank) > 0 && !chunks_.empty()) feed_all();
}

void TaskInput::write(std::string data, Callback on_consumed) {
  if (data.empty()) {
    ended_ = true;
  } else {
    chunks_.push_back({std::move(data), std::move(on_consumed)});
  }
  feed_all();
}

bool TaskInput::feed(Reader& reader) {
  while (!reader.full && reader.chunk < first_chunk_ + chunks_.size()) {
    const std::string& data = chunks_[reader.chunk - first_chunk_].data;
    const ssize_t count =
        TEMP_FAILURE_RETRY(::write(reader.fd.get(), data.data() + reader.offset, data.size() - reader.offset));
    if (count < 0 && errno != EAGAIN) return false;
    reader.offset += std::max<ssize_t>(count, 0);
    if (reader.offset == data.size()) {
      ++reader.chunk;
      reader.offset = 0;
      continue;
    }
    reader.full = true;
    reader.watch.when_writable([this, &reader] {
      reader.full = false;
      feed_all();
    });
  }
  return reader.full || !ended_;
}

void TaskInput::feed_all() {
  if (!begun_) return;
  std::uint64_t slowest = first_chunk_ + chunks_.size();
  for (auto it = readers_.begin(); it != readers_.end();) {
    if (feed(it->second)) {
      slowest = std::min(slowest, it->second.chunk);
      ++it;
    } else {
      it = readers_.erase(it);
    }
  }
  constexpr std::size_t kMostBehind = 16U << 20U;
  for (;;) {
    if (first_chunk_ < std::min(slowest, first_unconsumed_)) {
      consumed_bytes_ -= chunks_.front().data.size() + sizeof(Chunk);
      chunks_.pop_front();
      ++first_chunk_;
    } else if (first_unconsumed_ < first_chunk_ + chunks_.size() && consumed_bytes_ < kMostBehind) {
      Chunk& chunk = chunks_[first_unconsumed_++ - first_chunk_];
      consumed_bytes_ += chunk.data.size() + sizeof(Chunk);
      std::exchange(chunk.on_consumed, {})();
    } else {
      return;
    }
  }
}

}  // namespace spur::supervisor
