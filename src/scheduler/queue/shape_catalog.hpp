// Finds the shape queue for a request, and makes it if there is none. Making or dropping an empty one changes nothing
// about the queue.
#pragma once

#include <unordered_map>
#include <unordered_set>

#include "scheduler/queue/shape_queue.hpp"

namespace spur {

class ShapeCatalog {
 public:
  ShapeCatalog(const SchedNodes& sched_nodes, const Policy& policy) : sched_nodes_(sched_nodes), policy_(policy) {}

  // It fails as Shape::make() does. A shape queue with no job in it is kept for a while, since the next job is often
  // like the last.
  Result<ShapeQueueRef> find(const QueueRequest& request);
  // These are the shape queues that have jobs.
  std::vector<ShapeQueueRef> occupied() const;
  std::uint64_t forms_made() const { return forms_made_; }

 private:
  struct ByIdentity {
    using is_transparent = void;
    static auto identity(const ShapeQueue& it) {
      return std::tuple(it.form->serial, it.owner->serial, it.time_limit_minutes, it.min_time_minutes,
                        number(it.throttle.array), it.throttle.tasks);
    }
    static auto identity(const ShapeQueueRef& it) { return identity(*it); }
    std::size_t operator()(const auto& it) const {
      constexpr std::size_t kOddFactor = 0x9E3779B97F4A7C15;
      return std::apply(
          [](auto... parts) {
            std::size_t hash = 0;
            ((hash = (hash + parts) * kOddFactor), ...);
            return hash;
          },
          identity(it));
    }
    bool operator()(const auto& a, const auto& b) const { return identity(a) == identity(b); }
  };

  std::shared_ptr<Form> form_for(const QueueRequest& request);
  std::shared_ptr<const Owner> owner_for(const QueueRequest& request);
  void drop_unused();

  const SchedNodes& sched_nodes_;
  const Policy& policy_;
  std::unordered_map<std::string, std::shared_ptr<Form>> forms_;
  std::unordered_map<std::string, std::shared_ptr<const Owner>> owners_;
  std::unordered_set<ShapeQueueRef, ByIdentity, ByIdentity> shape_queues_;
  std::size_t kept_by_last_sweep_ = 0;
  std::uint64_t last_serial_ = 0;
  std::uint64_t forms_made_ = 0;
};

}  // namespace spur
