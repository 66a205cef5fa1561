#include "views/table/view.hpp"

#include "base/host.hpp"
#include "syntax/sizes.hpp"
#include "syntax/times.hpp"

namespace spur {

View::View() : time_format_(environment_variable("SLURM_TIME_FORMAT").value_or("")) {}

const std::string& View::user(uid_t uid) const {
  const auto [entry, is_new] = users_.try_emplace(uid);
  if (is_new) entry->second = user_name(uid);
  return entry->second;
}

const std::string& View::user(uid_t uid, const std::string& recorded) const {
  const bool is_name = recorded.find_first_not_of("0123456789") != std::string::npos;
  return is_name ? recorded : user(uid);
}

const std::string& View::group(gid_t gid) const {
  const auto [entry, is_new] = groups_.try_emplace(gid);
  if (is_new) entry->second = group_name(gid);
  return entry->second;
}

std::string View::date(std::int64_t epoch) const {
  auto& [last, as_of, text] = last_date_;
  if (text.empty() || last != epoch || as_of != now)
    last_date_ = {epoch, now, format_date(from_epoch(epoch), time_format_, now)};
  return text;
}

std::string View::megabytes(std::uint64_t amount) const { return amount == 0 ? "0" : format_megabytes(amount, unit); }

}  // namespace spur
