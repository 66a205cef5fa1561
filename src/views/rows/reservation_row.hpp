// A reservation as scontrol and sinfo show it.
#pragma once

#include <string>
#include <string_view>

#include "base/text.hpp"
#include "proto/admin.pb.h"
#include "views/table/view.hpp"

namespace spur {

struct ReservationRow {
  Seconds duration() const { return Seconds{reservation.end_time() - reservation.start_time()}; }
  std::string_view state() const {
    const std::int64_t now = to_epoch(view.now);
    return reservation.start_time() <= now && now < reservation.end_time() ? "ACTIVE" : "INACTIVE";
  }

  const pb::Reservation& reservation;
  const pb::ReservationList::Size& size;
  const View& view;
};

// "ann,bob", or for those who are barred "-ann,-bob".
inline std::string format_names(const pb::Reservation::Names& rule) {
  if (!rule.barred() || rule.names().empty()) return join(rule.names(), ",");
  return '-' + join(rule.names(), ",-");
}

}  // namespace spur
