#include "cli/scontrol/reservation_keys.hpp"

#include "base/host.hpp"
#include "syntax/sizes.hpp"
#include "syntax/times.hpp"
#include "views/table/layout.hpp"

namespace spur::cli {
namespace {

using Change = pb::ChangeReservation;
using Given = const pb::ListEdit&;  // A value, with the sign that stood before its "=".

template <std::string* (Change::*Text)()>
Status reservation_text(Change& change, Given given) {
  *(change.*Text)() = given.list();
  return {};
}

template <pb::ListEdit* (Change::*Add)()>
Status reservation_list(Change& change, Given given) {
  *(change.*Add)() = given;
  return {};
}

// The controller knows users and groups by their names.
template <pb::ListEdit* (Change::*Add)(), auto Find, auto Name>
Status reservation_people(Change& change, Given given) {
  std::vector<std::string> names;
  for (const std::string& item : split_list(given.list())) {
    const std::size_t sign = item.starts_with('-') || item.starts_with('+') ? 1 : 0;
    const auto id = Find(item.substr(sign));
    // One that is gone from the machine can still be taken out.
    if (!id && given.how() != pb::ListEdit::REMOVE) return fail("this machine does not know '{}'", item.substr(sign));
    names.push_back(id ? item.substr(0, sign) + Name(*id) : item);
  }
  (*(change.*Add)() = given).set_list(join(names, ","));
  return {};
}

template <auto Set>
Status reservation_date(Change& change, Given given) {
  (change.*Set)(to_epoch(SPUR_TRY(parse_date(given.list(), wall_clock(), Tense::kFuture))));
  return {};
}

Status reservation_duration(Change& change, Given given) {
  const std::uint32_t minutes = SPUR_TRY(parse_time_limit(given.list()));
  if (given.how() != pb::ListEdit::SET) {
    change.set_more_minutes(static_cast<std::int32_t>(minutes) * (given.how() == pb::ListEdit::ADD ? 1 : -1));
  } else if (minutes == 0 && parse_duration(given.list())) {
    return fail("it must be above 0, or UNLIMITED");
  } else {
    change.set_minutes(minutes);
  }
  return {};
}

Status reservation_end(Change& change, Given given) {
  return (given.how() == pb::ListEdit::SET ? reservation_date<&Change::set_end_time> : reservation_duration)(change,
                                                                                                             given);
}

Status set_reserved_node_count(Change& change, std::string_view text) {
  change.set_node_count(static_cast<std::uint32_t>(std::min<std::uint64_t>(SPUR_TRY(parse_count(text)), UINT32_MAX)));
  return {};
}

Status reservation_tres(Change& change, Given given) {
  std::vector<std::string> licenses;
  for (const std::string& term : split_list(given.list())) {
    const Assignment part(term);
    if (equal_ignoring_case(part.key, "node")) {
      SPUR_CHECK(set_reserved_node_count(change, part.value));
    } else if (to_lower(part.key).starts_with("license/")) {
      licenses.push_back(fmt::format("{}:{}", part.key.substr(part.key.find('/') + 1), part.value));
    } else {
      return fail(Error{.message = fmt::format("reserving {} is not supported by Spur", part.key),
                        .cure = "reserve whole nodes, or licences"});
    }
  }
  if (!licenses.empty()) change.set_licenses(join(licenses, ","));
  return {};
}

Status reservation_skip(Change& change, Given given) {
  change.set_skip(!abbreviates(given.list(), "no", 1) && given.list() != "0");
  return {};
}

struct ReservationKey {
  std::string_view name;
  std::size_t least = 0;
  Status (*set)(Change&, Given) = nullptr;  // None for those that are not supported.
  bool takes_sign = false;
};

constexpr ReservationKey kReservationKeys[] = {
    {"Accounts", 1, reservation_list<&Change::add_accounts>, true},
    {"Comment", 3, reservation_text<&Change::mutable_comment>},
    {"Duration", 1, reservation_duration, true},
    {"EndTime", 1, reservation_end, true},
    {"Features", 2, reservation_text<&Change::mutable_features>},
    {"Flags", 2, reservation_list<&Change::add_flags>, true},
    {"Groups", 1, reservation_people<&Change::add_groups, find_gid, group_name>, true},
    {"Licenses", 1, reservation_text<&Change::mutable_licenses>},
    {"NodeCnt", 5, [](Change& change, Given given) { return set_reserved_node_count(change, given.list()); }},
    {"NodeCount", 6, [](Change& change, Given given) { return set_reserved_node_count(change, given.list()); }},
    {"Nodes", 4, reservation_list<&Change::add_nodes>, true},
    {"PartitionName", 1, reservation_text<&Change::mutable_partition>},
    {"ReservationName", 1, reservation_text<&Change::mutable_name>},
    {"Skip", 2, reservation_skip},
    {"StartTime", 1, reservation_date<&Change::set_start_time>},
    {"TRES", 1, reservation_tres},
    {"Users", 1, reservation_people<&Change::add_users, find_uid, user_name>, true},
    {"AllowedPartitions", 2},
    {"BurstBuffer", 2},
    {"CoreCnt", 3},
    {"CoreCount", 6},
    {"CPUCnt", 2},
    {"MaxStartDelay", 1},
    {"QOS", 1},
    {"TRESPerNode", 5},
    {"Watts", 1},
};

Status set_reservation_key(Change& change, const Assignment& assignment) {
  std::string_view name = assignment.key;
  pb::ListEdit given;
  given.set_list(std::string(assignment.value));
  if (name.ends_with('+') || name.ends_with('-')) {
    given.set_how(name.ends_with('+') ? pb::ListEdit::ADD : pb::ListEdit::REMOVE);
    name.remove_suffix(1);
  }
  const ReservationKey* key = find_keyword(kReservationKeys, name);
  if (key != nullptr && key->set == nullptr) return not_supported(fmt::format("a reservation's {}", key->name));
  if (key == nullptr || (given.how() != pb::ListEdit::SET && !key->takes_sign) ||
      (!assignment.has_value && key->set != reservation_skip)) {
    return fail(Error{.message = fmt::format("Unknown parameter {}={}", assignment.key, assignment.value),
                      .cure = "--help lists the keys"});
  }
  const Status set = key->set(change, given);
  return set ? set : fail_in(fmt::format("Invalid {} value", key->name), set.error());
}

Status check_complete(const Change& change) {
  const auto lacks = [](std::string_view what) { return fail("{}.  No reservation created.", what); };
  if (!change.has_start_time()) return lacks("A start time must be given");
  if (!change.has_end_time() && !change.has_minutes()) return lacks("An end time or duration must be given");
  if (change.nodes().empty() && !change.has_node_count() && !change.has_licenses() && !change.has_partition()) {
    return lacks("Nodes, NodeCnt, PartitionName or Licenses must be specified");
  }
  if (change.users().empty() && change.groups().empty() && change.accounts().empty()) {
    return lacks("Either Users/Groups and/or Accounts must be specified");
  }
  if (change.has_end_time() && change.minutes() != 0 &&
      Seconds{change.end_time() - change.start_time()} != Minutes{change.minutes()}) {
    return lacks("StartTime + Duration does not equal EndTime");
  }
  return {};
}

}  // namespace

Result<Change> read_reservation_keys(pb::Edit edit, std::span<const Assignment> keys) {
  Change change;
  change.set_edit(edit);
  for (const Assignment& assignment : keys) SPUR_CHECK(set_reservation_key(change, assignment));
  if (edit == pb::EDIT_CREATE) SPUR_CHECK(check_complete(change));
  return change;
}

std::string describe_reservation_keys() { return in_four_columns(supported_names(kReservationKeys)); }

}  // namespace spur::cli
