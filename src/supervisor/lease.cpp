#include "supervisor/lease.hpp"

#include <algorithm>
#include <utility>

namespace spur::supervisor {

Lease::Lease(Loop& loop, const pb::RunLease& first, Callback on_change)
    : on_change_(std::move(on_change)), timer_(loop) {
  run_until(first);
}

void Lease::renew(const pb::RunLease& lease) {
  // Once it has ended, the job may be running elsewhere. Only the controller can know that it is not.
  if (!lease.from_controller() && (has_ended() || !until_ || Duration{lease.until_ms()} <= *until_)) return;
  if (lease.has_until_ms() && Duration{lease.until_ms()} <= monotonic_clock()) return;
  run_until(lease);
  if (std::exchange(ended_, false)) on_change_();
}

void Lease::run_until(const pb::RunLease& lease) {
  until_ = lease.has_until_ms() ? std::optional(Duration{lease.until_ms()}) : std::nullopt;
  if (!until_) return timer_.cancel();
  ended_ = ended_ || has_ended();
  timer_.after(std::max(*until_ - monotonic_clock(), Duration{0}), [this] { end(); });
}

void Lease::end() {
  ended_ = true;
  on_change_();
}

}  // namespace spur::supervisor
