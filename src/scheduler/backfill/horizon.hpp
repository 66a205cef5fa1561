// A time for each node, and a walk through the nodes in order of it. Changing one time, and each step of a walk, take
// logarithmic time.
#pragma once

#include <queue>
#include <vector>

#include "base/time.hpp"
#include "model/ids.hpp"

namespace spur {

class Horizon {
 public:
  // By NodeId.
  explicit Horizon(const std::vector<Time>& times);
  void set(NodeId node, Time time);

  // The horizon must not change meanwhile.
  class Walk {
   public:
    explicit Walk(const Horizon& horizon) : horizon_(horizon) { branches_.emplace(horizon.earliest_[1], 1); }
    // Of the next node. A node whose time is Time::max() never comes.
    Time time() const { return branches_.empty() ? Time::max() : branches_.top().first; }
    NodeId take();

   private:
    using Branch = std::pair<Time, std::size_t>;

    const Horizon& horizon_;
    std::priority_queue<Branch, std::vector<Branch>, std::greater<>> branches_;
  };

 private:
  std::size_t leaves_;
  std::vector<Time> earliest_;  // A binary tree, with the children of i at 2i and 2i + 1, and the nodes as its leaves.
};

}  // namespace spur
