// Writes to this command's standard output and error, in order, without ever holding up the loop.
//
// Those descriptors are shared with other processes, so they cannot be made non-blocking. A thread waits on them.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "base/result.hpp"
#include "event/loop.hpp"

namespace spur::cli {

class OutputWriter {
 public:
  // `on_failure` comes once for each descriptor that fails. What follows for that descriptor is dropped.
  OutputWriter(Loop& loop, std::function<void(const Error&)> on_failure);
  // Drops what is still unwritten, and does not wait for a write that is stuck.
  ~OutputWriter();

  // `on_written` may be empty. It comes from the loop, after those of all earlier writes.
  void write(int fd, std::string bytes, Callback on_written);
  bool idle() const;

 private:
  struct Queue;
  std::shared_ptr<Queue> queue_;
};

}  // namespace spur::cli
