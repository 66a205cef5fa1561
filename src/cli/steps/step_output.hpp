// Where a step's output goes on this machine, together with the command's own remarks on the step.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>

#include "cli/command.hpp"
#include "cli/steps/output_writer.hpp"
#include "cli/steps/task_lines.hpp"
#include "proto/stream.pb.h"

namespace spur::cli {

// For the tasks' standard output, or their standard error.
struct Outlet {
  int fd = -1;                       // Negative for nowhere.
  std::map<std::uint32_t, int> own;  // The ranks that have a descriptor of their own.
};

class StepOutput {
 public:
  StepOutput(const Invocation& invocation, Loop& loop, TaskLines::Style style, std::array<Outlet, 2> outlets,
             std::function<void(const Error&)> on_failure);

  void write(const pb::TaskOutput& output, Callback on_written);
  // Passes on a last line that has no newline.
  void finish(std::uint32_t rank);

  // On standard error, behind the output that came before. remark() puts the command's name first.
  void write_line(std::string line);
  void remark(std::string_view text);
  void remark_error(const Error& error);
  // Standard error is a terminal in raw mode.
  void end_lines_with_return() { raw_terminal_ = true; }

  // Calls back, perhaps from inside this, when all has been written.
  void flush(Callback on_flushed);

 private:
  void put(std::uint32_t rank, bool is_error, std::string text, Callback on_written);

  const Invocation& invocation_;
  std::array<Outlet, 2> outlets_;
  std::array<TaskLines, 2> lines_;
  OutputWriter writer_;
  bool raw_terminal_ = false;
};

}  // namespace spur::cli
