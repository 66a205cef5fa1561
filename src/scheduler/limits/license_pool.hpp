// Licences, counted across the cluster. Those that a reservation books are for its jobs alone, and all that they get.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "scheduler/backfill/reservation.hpp"
#include "scheduler/limits/assoc_limits.hpp"

namespace spur {

class LicensePool {
 public:
  explicit LicensePool(const std::map<std::string, std::uint64_t>& licenses) { set_totals(licenses); }
  void set_totals(const std::map<std::string, std::uint64_t>& licenses);
  bool empty() const { return totals_.empty(); }

  // Every job must then be counted again.
  void clear() { used_.clear(); }
  void set_reservations(const std::vector<Reservation>& reservations);
  void count(const TresCharge& charge, std::int64_t change);
  std::vector<Excess> excesses_of(const TresCharge& charge) const;

  // These take a name as model/tres.hpp has it.
  std::int64_t used(const std::string& tres) const;
  std::int64_t reserved(const std::string& tres, Time now) const;

 private:
  std::int64_t used_in(const std::string& tres, const std::string& reservation) const;
  std::int64_t free_for(const TresCharge& charge, const std::string& tres) const;

  TresCounts totals_;
  std::vector<Reservation> reservations_;                            // Those that have licences.
  std::map<std::string, std::map<std::string, std::int64_t>> used_;  // By licence, then by the jobs' reservation.
};

}  // namespace spur
