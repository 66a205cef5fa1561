#include "agent/node_condition.hpp"

#include <sys/statvfs.h>
#include <unistd.h>

#include "base/file.hpp"
#include "base/log.hpp"

namespace spur::agent {
namespace {

constexpr Seconds kBetweenLooksAtSpool{2};

bool is_full(const std::string& folder) {
  struct statvfs system {};
  if (::statvfs(folder.c_str(), &system) != 0) return false;
  const bool is_root = ::geteuid() == 0;
  return (system.f_blocks != 0 && (is_root ? system.f_bfree : system.f_bavail) == 0) ||
         (system.f_files != 0 && system.f_ffree == 0);
}

// It has room for the records and scripts of a few jobs, so that the node does not return only to be drained again.
bool takes_a_write(const std::string& folder) {
  constexpr std::size_t kTrialBytes = 256U << 10U;
  const std::string path = folder + "/trial";
  const bool written = write_file(path, std::string(kTrialBytes, 'x'), 0600).has_value();
  ::unlink(path.c_str());
  return written;
}

}  // namespace

NodeCondition::NodeCondition(Loop& loop, std::string spool, std::function<void(const pb::NodeCondition&)> on_change)
    : spool_(std::move(spool)), on_change_(std::move(on_change)), timer_(loop) {
  condition_.set_awaits_health_check(true);
  timer_.after({}, [this] { look_at_spool(); });
}

void NodeCondition::note_health_checked() {
  if (!condition_.awaits_health_check()) return;
  condition_.set_awaits_health_check(false);
  on_change_(condition_);
}

void NodeCondition::set_stuck(std::string stuck) {
  stuck_ = std::move(stuck);
  update();
}

void NodeCondition::note_spool_trouble(const std::string& cause) {
  if (spool_trouble_.empty()) spool_trouble_ = cause;
  timer_.after(kBetweenLooksAtSpool, [this] { look_at_spool(); });
  update();
}

void NodeCondition::look_at_spool() {
  if (spool_trouble_.empty()) {
    if (is_full(spool_)) spool_trouble_ = spool_ + ": No space left on device";
  } else if (takes_a_write(spool_)) {
    spool_trouble_.clear();
  }
  timer_.after(kBetweenLooksAtSpool, [this] { look_at_spool(); });
  update();
}

void NodeCondition::update() {
  const std::string& ailment = spool_trouble_.empty() ? stuck_ : spool_trouble_;
  if (ailment == condition_.ailment()) return;
  ailment.empty() ? log::info("this node is well again") : log::error("this node takes no jobs: {}", ailment);
  condition_.set_ailment(ailment);
  on_change_(condition_);
}

}  // namespace spur::agent
