// What `scontrol show` prints of a reservation and of a licence, as text and as JSON.
#pragma once

#include "views/json/json_object.hpp"
#include "views/records/records.hpp"
#include "views/rows/reservation_row.hpp"

namespace spur {

Record reservation_record(const ReservationRow& row);
JsonObject reservation_json(const ReservationRow& row);

// Unlike the other records, it has no empty line after it.
std::string license_text(const pb::LicenseList::License& license, bool one_line);
JsonObject license_json(const pb::LicenseList::License& license);

}  // namespace spur
