// Text that is put together from many short pieces, as each row of a long listing is. Unlike with std::string, adding a
// piece takes no call but the copy.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace spur {

class TextBuffer {
 public:
  TextBuffer() = default;
  TextBuffer(const TextBuffer&) = default;
  TextBuffer(TextBuffer&& other) noexcept : room_(std::move(other.room_)), size_(std::exchange(other.size_, 0)) {}
  TextBuffer& operator=(TextBuffer other) noexcept {
    room_.swap(other.room_);
    size_ = other.size_;
    return *this;
  }
  ~TextBuffer() = default;

  // The caller fills in the bytes that this adds.
  char* extend(std::size_t bytes) {
    if (bytes > room_.size() - size_) grow(bytes);
    return room_.data() + std::exchange(size_, size_ + bytes);
  }
  void add(char letter) { *extend(1) = letter; }
  void add(std::string_view text) { std::copy(text.begin(), text.end(), extend(text.size())); }
  void add_spaces(std::size_t count) { std::fill_n(extend(count), count, ' '); }
  // This adds spaces up to the width, and cuts nothing.
  void add_padded(std::string_view text, std::size_t width, bool right) {
    if (text.size() >= width) return add(text);
    char* const start = extend(width);
    std::fill_n(start, width, ' ');
    std::copy(text.begin(), text.end(), right ? start + width - text.size() : start);
  }
  void clear() { size_ = 0; }

  std::size_t size() const { return size_; }
  std::span<char> bytes() { return {room_.data(), size_}; }
  std::string_view text() const { return {room_.data(), size_}; }

 private:
  [[gnu::noinline]] void grow(std::size_t bytes) { room_.resize(2 * (size_ + bytes)); }

  std::string room_;
  std::size_t size_ = 0;
};

}  // namespace spur
