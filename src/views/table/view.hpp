// What the rows of one listing have in common: the moment that they describe, and how the reader wants values spelled.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "base/time.hpp"

namespace spur {

class View {
 public:
  // Reads SLURM_TIME_FORMAT.
  View();

  // Each id is looked up once: a directory server may take milliseconds over it.
  const std::string& user(uid_t uid) const;
  const std::string& group(gid_t gid) const;
  // This spares the lookup if the controller knew the user's name when the job was submitted.
  const std::string& user(uid_t uid, const std::string& recorded) const;

  std::string date(std::int64_t epoch) const;
  std::string megabytes(std::uint64_t amount) const;

  Time now;  // The controller's.
  std::string cluster;
  std::optional<char> unit;  // Of memory. Without one, each amount has the largest that suits it.
  bool raw_sizes = false;    // What tasks have used is in bytes.
  bool expand_patterns = false;
  std::vector<std::string> tracked_tres;  // AccountingStorageTRES

 private:
  std::string time_format_;
  mutable std::unordered_map<uid_t, std::string> users_;
  mutable std::unordered_map<gid_t, std::string> groups_;
  mutable std::tuple<std::int64_t, Time, std::string> last_date_;  // A row's dates are often the same as each other.
};

}  // namespace spur
