#include "scheduler/limits/license_pool.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace spur {

void LicensePool::set_totals(const std::map<std::string, std::uint64_t>& licenses) {
  totals_.clear();
  for (const auto& [name, count] : licenses) totals_[std::string(kLicensePrefix) + to_lower(name)] += count;
}

void LicensePool::set_reservations(const std::vector<Reservation>& reservations) {
  reservations_.clear();
  std::copy_if(reservations.begin(), reservations.end(), std::back_inserter(reservations_),
               [](const Reservation& reservation) { return !reservation.licenses.empty(); });
}

void LicensePool::count(const TresCharge& charge, std::int64_t change) {
  for (const auto& [tres, count] : charge.tres) {
    if (tres.starts_with(kLicensePrefix))
      used_[tres][charge.assoc.reservation] += change * static_cast<std::int64_t>(count);
  }
}

std::int64_t LicensePool::used(const std::string& tres) const {
  std::int64_t total = 0;
  if (const auto users = used_.find(tres); users != used_.end()) {
    for (const auto& [reservation, count] : users->second) total += count;
  }
  return total;
}

std::int64_t LicensePool::used_in(const std::string& tres, const std::string& reservation) const {
  const auto users = used_.find(tres);
  return users != used_.end() && users->second.contains(reservation) ? users->second.at(reservation) : 0;
}

std::int64_t LicensePool::reserved(const std::string& tres, Time now) const {
  std::int64_t total = 0;
  for (const Reservation& reservation : reservations_) {
    if (reservation.period.contains(now)) total += static_cast<std::int64_t>(amount_of(reservation.licenses, tres));
  }
  return total;
}

std::int64_t LicensePool::free_for(const TresCharge& charge, const std::string& tres) const {
  const std::int64_t unused = static_cast<std::int64_t>(amount_of(totals_, tres)) - used(tres);
  std::map<std::string, std::int64_t> kept;  // By reservation, since a recurring one has several reservations.
  for (const Reservation& reservation : reservations_) {
    const auto count = static_cast<std::int64_t>(amount_of(reservation.licenses, tres));
    if (count == 0 || !reservation.period.overlaps({charge.start, charge.end()})) continue;
    const std::int64_t left = std::max<std::int64_t>(0, count - used_in(tres, reservation.name));
    if (reservation.name != charge.assoc.reservation) {
      kept[reservation.name] = left;
    } else if (!charge.assoc.flexible || left > 0) {
      return std::min(unused, left);
    }
  }
  std::int64_t free = unused;
  for (const auto& [name, count] : kept) free -= count;
  return free;
}

std::vector<Excess> LicensePool::excesses_of(const TresCharge& charge) const {
  std::vector<Excess> excesses;
  for (const auto& [tres, count] : charge.tres) {
    if (!tres.starts_with(kLicensePrefix)) continue;
    const std::uint64_t free = std::max<std::int64_t>(free_for(charge, tres), 0);
    if (free >= count) continue;
    const std::string cause = fmt::format("it needs {} of {}, and {} can be had", count, tres, free);
    excesses.push_back(
        {.violation = {"Licenses", cause, tres}, .wanted = count, .available = free, .is_license = true});
  }
  return excesses;
}

}  // namespace spur
