// An administrator's reservation, as the scheduler sees one occurrence of it. In this folder, a "reservation" is
// otherwise what backfill keeps for a blocked job.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/time.hpp"
#include "model/ids.hpp"
#include "model/tres.hpp"

namespace spur {

struct Period {
  Time from;
  Time until;

  bool contains(Time time) const { return from <= time && time < until; }
  bool overlaps(const Period& other) const { return from < other.until && other.from < until; }
};

struct Reservation {
  std::string name;
  Period period;
  bool maintenance = false;
  std::vector<NodeId> nodes;  // Left out of a node's own copy.
  TresCounts licenses;
};

// Says whether a node with these reservations may run a job for that period. The job asks for the reservation `wanted`,
// which is empty if it asks for none.
bool reservations_admit(std::span<const Reservation> reservations, const std::string& wanted, bool flexible,
                        Period run);

}  // namespace spur
