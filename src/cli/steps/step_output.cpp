#include "cli/steps/step_output.hpp"

#include <unistd.h>

#include "base/text.hpp"

namespace spur::cli {

StepOutput::StepOutput(const Invocation& invocation, Loop& loop, TaskLines::Style style, std::array<Outlet, 2> outlets,
                       std::function<void(const Error&)> on_failure)
    : invocation_(invocation),
      outlets_(std::move(outlets)),
      lines_{TaskLines(style), TaskLines(style)},
      writer_(loop, std::move(on_failure)) {}

void StepOutput::write(const pb::TaskOutput& output, Callback on_written) {
  std::string text = lines_[output.is_error() ? 1 : 0].add(output.rank(), output.data());
  put(output.rank(), output.is_error(), std::move(text), std::move(on_written));
}

void StepOutput::finish(std::uint32_t rank) {
  put(rank, false, lines_[0].finish(rank), nullptr);
  put(rank, true, lines_[1].finish(rank), nullptr);
}

void StepOutput::put(std::uint32_t rank, bool is_error, std::string text, Callback on_written) {
  const Outlet& outlet = outlets_[is_error ? 1 : 0];
  const auto own = outlet.own.find(rank);
  const int fd = own == outlet.own.end() ? outlet.fd : own->second;
  if (fd >= 0 && !text.empty()) return writer_.write(fd, std::move(text), std::move(on_written));
  if (on_written) on_written();
}

void StepOutput::write_line(std::string line) {
  line += raw_terminal_ ? "\r\n" : "\n";
  writer_.write(STDERR_FILENO, std::move(line), nullptr);
}

void StepOutput::remark(std::string_view text) { write_line(fmt::format("{}: {}", invocation_.name, printable(text))); }

void StepOutput::remark_error(const Error& error) {
  remark("error: " + error.message);
  if (!error.cause.empty()) remark("hint: " + error.cause);
  if (!error.cure.empty()) remark("hint: " + error.cure);
}

void StepOutput::flush(Callback on_flushed) {
  if (writer_.idle()) return on_flushed();
  writer_.write(STDERR_FILENO, "", [this, on_flushed = std::move(on_flushed)] { flush(on_flushed); });
}

}  // namespace spur::cli
