#include "cli/top/live_view.hpp"

#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "base/text.hpp"
#include "cli/top/full_screen.hpp"
#include "cli/top/gpu_rows.hpp"
#include "syntax/times.hpp"

namespace spur::cli::top {
namespace {

constexpr std::size_t kLinesAroundRows = 3;  // The summary, the header and the last.

class LiveView {
 public:
  LiveView(ControllerClient& controller, const Query& query, Duration interval)
      : controller_(controller),
        query_(query),
        interval_(interval),
        signals_(controller.loop(), {SIGWINCH, SIGTSTP, SIGINT, SIGTERM, SIGHUP, SIGQUIT},
                 [this](int signal) { obey(signal); }),
        terminal_(std::in_place),
        timer_(controller.loop()) {}

  int run(Snapshot first) {
    if (terminal_->has_keys()) {
      keyboard_.emplace(controller_.loop(), STDIN_FILENO);
      await_keys();
    }
    show(std::move(first));
    controller_.loop().run();
    return status_;
  }

 private:
  void show(Result<Snapshot> next) {
    trouble_ = next ? "" : printable(next.error().message);
    if (next) snapshot_ = std::move(*next);
    lay_out();
    timer_.after(interval_, [this] {
      take_snapshot(controller_, query_, [this](Result<Snapshot> taken) { show(std::move(taken)); });
    });
  }

  void lay_out() {
    screen_ = Screen::of(STDOUT_FILENO);
    rows_ = GpuRows(snapshot_, screen_);
    draw();
  }

  void obey(int signal) {
    if (signal == SIGTSTP) {
      terminal_.reset();
      ::raise(SIGSTOP);
      terminal_.emplace();
    } else if (signal != SIGWINCH) {
      status_ = signal == SIGINT ? 0 : 128 + signal;
      return controller_.loop().stop();
    }
    lay_out();
  }

  void await_keys() {
    keyboard_->when_readable([this] {
      for (const Key key : FullScreen::read_keys()) {
        if (key == Key::kQuit) return controller_.loop().stop();
        scroll(key);
      }
      draw();
      await_keys();
    });
  }

  void scroll(Key key) {
    if (key == Key::kUp || key == Key::kPageUp) first_row_ -= std::min(first_row_, key == Key::kUp ? 1 : page_);
    if (key == Key::kDown || key == Key::kPageDown) first_row_ += key == Key::kDown ? 1 : page_;
    if (key == Key::kHome) first_row_ = 0;
    if (key == Key::kEnd) first_row_ = rows_.size();
  }

  void draw() {
    constexpr std::size_t kTallest = 1000;
    const std::size_t height = std::clamp(screen_.height, kLinesAroundRows + 1, kTallest);
    page_ = height - kLinesAroundRows;
    const std::size_t shown = std::min(page_, rows_.size());
    first_row_ = std::min(first_row_, rows_.size() - shown);
    std::vector<std::string> lines = rows_.lines(first_row_, shown);
    lines.insert(lines.begin(), top_line());
    lines.resize(height - 1);
    lines.push_back(bottom_line(shown));
    FullScreen::draw(lines);
  }

  std::string top_line() const {
    const std::string summary = shortened(summary_of(snapshot_), screen_.width);
    const std::string more = fmt::format("  {} at {}", printable(snapshot_.cluster), format_date(snapshot_.time, "%T"));
    const bool fits = summary.size() + width_of(more) <= screen_.width;
    return screen_.paint(Tone::kStrong, summary) + (fits ? screen_.paint(Tone::kFaint, more) : "");
  }

  std::string bottom_line(std::size_t shown) const {
    if (!trouble_.empty()) return screen_.paint(Tone::kBad, shortened("out of date: " + trouble_, screen_.width));
    std::string line = terminal_->has_keys() ? "q quits" : "Ctrl-C quits";
    if (shown < rows_.size()) {
      line = fmt::format("rows {}-{} of {}; {}{}", first_row_ + 1, first_row_ + shown, rows_.size(),
                         terminal_->has_keys() ? "arrows, PgUp and PgDn scroll; " : "", line);
    }
    return screen_.paint(Tone::kFaint, shortened(line, screen_.width));
  }

  ControllerClient& controller_;
  const Query& query_;
  const Duration interval_;
  SignalWatch signals_;  // Before the terminal is taken, and until it has been given back.
  std::optional<FullScreen> terminal_;
  std::optional<Watch> keyboard_;
  Timer timer_;

  Snapshot snapshot_;
  Screen screen_;
  GpuRows rows_{snapshot_, screen_};
  std::string trouble_;
  std::size_t first_row_ = 0;
  std::size_t page_ = 1;
  int status_ = 0;
};

}  // namespace

int watch_live(ControllerClient& controller, const Query& query, Duration interval, Snapshot first) {
  return LiveView(controller, query, interval).run(std::move(first));
}

}  // namespace spur::cli::top
