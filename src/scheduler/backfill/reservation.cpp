#include "scheduler/backfill/reservation.hpp"

#include <algorithm>

namespace spur {

bool reservations_admit(std::span<const Reservation> reservations, const std::string& wanted, bool flexible,
                        Period run) {
  const auto own = std::find_if(reservations.begin(), reservations.end(), [&](const Reservation& reservation) {
    return reservation.name == wanted && reservation.period.contains(run.from);
  });
  const bool inside = own != reservations.end();
  if (!inside && !wanted.empty() && !flexible) return false;
  // Unless it is flexible, the job is stopped when its reservation ends.
  if (inside && !flexible) run.until = std::min(run.until, own->period.until);
  return std::none_of(reservations.begin(), reservations.end(), [&](const Reservation& other) {
    if (other.name == wanted || !other.period.overlaps(run)) return false;
    const bool shares_the_node = inside && other.period.overlaps(own->period);
    return !shares_the_node || (other.maintenance && !own->maintenance);
  });
}

}  // namespace spur
