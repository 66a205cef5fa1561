#include "scheduler/backfill/horizon.hpp"

#include <algorithm>
#include <bit>

namespace spur {

Horizon::Horizon(const std::vector<Time>& times)
    : leaves_(std::bit_ceil(times.size())), earliest_(2 * leaves_, Time::max()) {
  std::copy(times.begin(), times.end(), earliest_.begin() + static_cast<std::ptrdiff_t>(leaves_));
  for (std::size_t i = leaves_ - 1; i != 0; --i) earliest_[i] = std::min(earliest_[2 * i], earliest_[2 * i + 1]);
}

void Horizon::set(NodeId node, Time time) {
  std::size_t i = leaves_ + number(node);
  for (earliest_[i] = time; (i /= 2) != 0;) earliest_[i] = std::min(earliest_[2 * i], earliest_[2 * i + 1]);
}

NodeId Horizon::Walk::take() {
  const std::vector<Time>& earliest = horizon_.earliest_;
  std::size_t i = branches_.top().second;
  branches_.pop();
  while (i < horizon_.leaves_) {
    i = earliest[2 * i] <= earliest[2 * i + 1] ? 2 * i : 2 * i + 1;
    branches_.emplace(earliest[i ^ 1U], i ^ 1U);
  }
  return NodeId{static_cast<std::uint32_t>(i - horizon_.leaves_)};
}

}  // namespace spur
