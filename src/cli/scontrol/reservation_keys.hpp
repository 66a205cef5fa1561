// The keys of `scontrol create reservation` and `scontrol update ReservationName=`.
#pragma once

#include <span>
#include <string>

#include "cli/scontrol/session.hpp"

namespace spur::cli {

// For a new one, it also sees that none of the keys that it must have is missing.
Result<pb::ChangeReservation> read_reservation_keys(pb::Edit edit, std::span<const Assignment> keys);

// Their names, for --help.
std::string describe_reservation_keys();

}  // namespace spur::cli
