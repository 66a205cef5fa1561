#include "views/records/reservation_records.hpp"

#include <algorithm>

#include "syntax/reservation_flags.hpp"
#include "syntax/times.hpp"
#include "views/table/cell.hpp"

namespace spur {
namespace {

std::string reserved_tres(const ReservationRow& row) {
  return row.size.cpus() == 0 ? "" : fmt::format("cpu={}", row.size.cpus());
}

// More may be in use than there are, after the file has lowered their number.
std::uint64_t free_count(const pb::LicenseList::License& license) {
  return license.total() - std::min(license.used(), license.total());
}

}  // namespace

Record reservation_record(const ReservationRow& row) {
  const pb::Reservation& it = row.reservation;
  Record record{
      fmt::format("ReservationName={} StartTime={} EndTime={} Duration={}", it.name(), row.view.date(it.start_time()),
                  row.view.date(it.end_time()), full_duration(row.duration())),
      fmt::format("Nodes={} NodeCnt={} CoreCnt={} Features={} PartitionName={} Flags={}", text_or(it.nodes()),
                  row.size.nodes(), row.size.cores(), text_or(it.features()), text_or(it.partition()),
                  join(flags_of(it), ",")),
      fmt::format("TRES={}", text_or(reserved_tres(row))),
      fmt::format("Users={} Groups={} Accounts={} Licenses={} State={} BurstBuffer=(null)",
                  text_or(format_names(it.users())), text_or(format_names(it.groups())),
                  text_or(format_names(it.accounts())), text_or(it.licenses()), row.state()),
      "MaxStartDelay=(null)"};
  if (!it.comment().empty()) record.push_back("Comment=" + it.comment());
  return record;
}

JsonObject reservation_json(const ReservationRow& row) {
  const pb::Reservation& it = row.reservation;
  std::vector<std::string> flags = flags_of(it);
  for (std::string& flag : flags) flag = flag.substr(0, flag.find('='));
  JsonObject json;
  json.text("name", it.name());
  json.boxed("start_time", it.start_time());
  json.boxed("end_time", it.end_time());
  json.text("node_list", it.nodes());
  json.number("node_count", row.size.nodes());
  json.number("core_count", row.size.cores());
  json.text("features", it.features());
  json.text("partition", it.partition());
  json.words("flags", flags);
  json.text("tres", reserved_tres(row));
  json.text("users", format_names(it.users()));
  json.text("groups", format_names(it.groups()));
  json.text("accounts", format_names(it.accounts()));
  json.text("licenses", it.licenses());
  json.boxed("purge_completed/time", Seconds{Minutes{it.purge_minutes()}}.count(), it.purge_minutes() != 0);
  return json;
}

std::string license_text(const pb::LicenseList::License& license, bool one_line) {
  return fmt::format("LicenseName={}{}Total={} Used={} Free={} Reserved={} Remote=no\n", printable(license.name()),
                     one_line ? " " : "\n    ", license.total(), license.used(), free_count(license),
                     license.reserved());
}

JsonObject license_json(const pb::LicenseList::License& license) {
  JsonObject json;
  json.text("LicenseName", license.name());
  json.number("Total", license.total());
  json.number("Used", license.used());
  json.number("Free", free_count(license));
  json.number("Reserved", license.reserved());
  json.flag("Remote", false);
  return json;
}

}  // namespace spur
