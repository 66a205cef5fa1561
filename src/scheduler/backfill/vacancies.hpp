// What is free now and for how long, in few enough numbers that thousands of jobs can be held against it. It may say
// yes to a job that does not fit, and never says no to one that does.
#pragma once

#include <array>
#include <vector>

#include "scheduler/placement/room.hpp"
#include "scheduler/queue/shape.hpp"

namespace spur {

// The least that a job takes, as a point. Whatever holds it holds every point that is no further along any axis.
struct Extent {
  // On each node, and then over all of them.
  enum Axis { kGpus, kWholeNode, kCpus, kMinutes, kMemory, kShards, kGpuMemory, kNodes, kAllGpus, kAllCpus, kAxes };

  std::array<std::uint32_t, kAxes> at{};
  auto operator<=>(const Extent&) const = default;
};

Extent extent_of(const Demand& demand, Duration shortest_run);

// Jobs for which the vacancies are the same.
struct BackfillGroup {
  std::string lane;
  std::vector<Kind> kinds;
  bool reserved = false;  // They are in an administrator's reservation.
  bool share_cpus = false;
  std::optional<Preemptor> preemptor;  // This is absent if they may preempt nobody.
  auto operator<=>(const BackfillGroup&) const = default;
};

class Vacancies {
 public:
  // So many nodes have that room for that long. Neighbours that are nearly alike are merged.
  void add(const Room& room, Duration length, std::size_t nodes);
  bool may_hold(const Extent& job) const;

 private:
  struct Vacancy {
    Room room;
    std::uint32_t minutes = 0;
    std::uint64_t nodes = 0;
  };

  std::vector<Vacancy> vacancies_;
};

}  // namespace spur
