#include "cli/sreport/use_table.hpp"

#include <pwd.h>

#include <algorithm>

#include "base/text.hpp"
#include "syntax/keywords.hpp"
#include "syntax/reservation_flags.hpp"

namespace spur::cli {
namespace use {
namespace {

using Row = const UseRow&;

constexpr TimeFormat kTimeFormats[] = {
    {"Hours", 1, "Hours", 3600},        {"HourPer", 5, "Hours", 3600, true}, kInMinutes,
    {"MinPer", 4, "Minutes", 60, true}, {"Percent", 1, "", 1, true},         {"Seconds", 1, "Seconds", 1},
    {"SecPer", 4, "Seconds", 1, true},
};

struct Field {
  std::string_view name;
  std::size_t least = 1;  // Letters in its shortest abbreviation.
  std::string_view header;
  int width = 0;
  std::string_view help;
  std::uint64_t UseRow::*time = nullptr;  // Its column is widened to fit. If it has none, it has `other`.
  Cell (*other)(Row, const View&) = nullptr;
};

template <auto Member>
Cell plain(Row row, const View& /*view*/) {
  return row.*Member;
}

Cell proper_name(Row row, const View& /*view*/) {
  const passwd* entry = row.login.empty() ? nullptr : ::getpwnam(row.login.c_str());
  return std::string(entry != nullptr && entry->pw_gecos != nullptr ? split(entry->pw_gecos, ',').front() : "");
}

Cell total_time(Row row, const View& /*view*/) {
  return Cell::Clock{Seconds{row.reservation.end_time() - row.reservation.start_time()}};
}

constexpr Field kFields[] = {
    {"Accounts", 2, "Account", 15, "the account", nullptr, plain<&UseRow::account>},
    {"Allocated", 2, "Allocated", 8, "held by jobs, or kept for them by a reservation", &UseRow::used},
    {"Associations", 2, "Associations", 15, "", nullptr, [](Row, const View&) -> Cell { return ""; }},
    {"Clusters", 1, "Cluster", 9, "the cluster's name", nullptr,
     [](Row, const View& view) -> Cell { return view.cluster; }},
    {"Down", 1, "Down", 8, "on nodes that were down or drained", &UseRow::down},
    {"End", 1, "End", 19, "a reservation's end", nullptr,
     [](Row row, const View&) { return date_or(row.reservation.end_time(), ""); }},
    {"Energy", 3, "Energy", 8, "", &UseRow::energy},
    {"Flags", 1, "Flags", 20, "a reservation's flags", nullptr,
     [](Row row, const View&) -> Cell { return join(flags_of(row.reservation), ","); }},
    {"Idle", 1, "Idle", 8, "neither used nor waited for", &UseRow::idle},
    {"Login", 1, "Login", 9, "the user", nullptr, plain<&UseRow::login>},
    {"Name", 2, "Name", 9, "a reservation's name", nullptr,
     [](Row row, const View&) -> Cell { return row.reservation.name(); }},
    {"Nodes", 2, "Nodes", 15, "a reservation's nodes", nullptr,
     [](Row row, const View&) -> Cell { return row.reservation.nodes(); }},
    {"OverCommitted", 1, "Over Comm", 8, "CPUs waited for beyond those that were free", &UseRow::overcommitted},
    {"Planned", 4, "Planned", 8, "CPUs that were free while jobs waited", &UseRow::planned},
    {"PlannedDown", 2, "PLND Down", 8, "in reservations for maintenance", &UseRow::planned_down},
    {"Proper", 2, "Proper Name", 15, "the user's full name", nullptr, proper_name},
    {"Reported", 3, "Reported", 8, "all that there was", &UseRow::possible},
    {"ReservationId", 3, "Id", 8, "a reservation's number", nullptr,
     [](Row row, const View&) -> Cell { return row.reservation.id(); }},
    {"Start", 2, "Start", 19, "a reservation's start", nullptr,
     [](Row row, const View&) { return date_or(row.reservation.start_time(), ""); }},
    {"TotalTime", 2, "TotalTime", 9, "from Start to End", nullptr, total_time},
    {"TresCount", 5, "TRES Count", 10, "how much of the TRES the cluster or the reservation has", nullptr,
     plain<&UseRow::tres_count>},
    {"TresName", 5, "TRES Name", 14, "the TRES", nullptr, plain<&UseRow::tres>},
    {"TresTime", 5, "TRES Time", 9, "the same as Reported", &UseRow::possible},
    {"Used", 1, "Used", 8, "the same as Allocated", &UseRow::used},
    {"Wckey", 2, "WCKey", 15, "the jobs' --wckey", nullptr, plain<&UseRow::wckey>},
};

int width_for(const Field& field, const std::vector<UseRow>& rows, const TimeFormat& time) {
  constexpr int kWidthWithPercentage = 17;
  constexpr int kRoomForPercentage = 13;
  if (field.other == plain<&UseRow::tres>) {
    // A cut would fall on the type of a GPU.
    std::size_t longest = field.width;
    for (Row row : rows) longest = std::max(longest, row.tres.size());
    return static_cast<int>(longest);
  }
  if (field.time == nullptr || time.unit.empty()) return field.width;
  std::uint64_t most = 0;
  for (Row row : rows) most = std::max(most, row.*field.time);
  const auto digits = static_cast<int>(std::to_string(time.in_units(most)).size());
  return time.with_percentage ? std::max(kWidthWithPercentage, digits + kRoomForPercentage)
                              : std::max(field.width, digits);
}

}  // namespace
}  // namespace use

std::string TimeFormat::spell(std::uint64_t seconds, std::uint64_t whole) const {
  if (unit.empty()) return format_percentage(seconds, whole);
  const std::string amount = std::to_string(in_units(seconds));
  return with_percentage ? fmt::format("{}({})", amount, format_percentage(seconds, whole)) : amount;
}

std::string TimeFormat::description(std::string_view resource) const {
  if (unit.empty()) return "Percentage of Total";
  return fmt::format("{}{}{}{}", resource, resource.empty() ? "" : " ", unit,
                     with_percentage ? "/Percentage of Total" : "");
}

Result<TimeFormat> parse_time_format(std::string_view text) {
  if (const TimeFormat* format = find_keyword(use::kTimeFormats, text)) return *format;
  return fail(Error{.message = fmt::format("unknown time format {}", text),
                    .cure = "write Seconds, Minutes, Hours, Percent, SecPer, MinPer or HourPer"});
}

std::string format_percentage(std::uint64_t part, std::uint64_t whole) {
  return fmt::format("{:.2f}%", whole == 0 ? 0.0 : 100 * static_cast<double>(part) / static_cast<double>(whole));
}

Result<std::string> lay_out(const UseTable& table, const TimeFormat& time, const ReportStyle& style, const View& view) {
  std::vector<const use::Field*> fields;
  std::vector<ReportColumn> columns;
  for (const FieldChoice& choice : SPUR_TRY(parse_report_format(table.format))) {
    const use::Field* field = find_keyword(use::kFields, choice.name);
    if (field == nullptr) {
      return fail(Error{.message = fmt::format("Unknown field '{}'", choice.name), .cure = "--help lists them"});
    }
    fields.push_back(field);
    columns.push_back({std::string(field->header), choice.width.value_or(use::width_for(*field, table.rows, time))});
  }
  columns.insert(columns.end(), table.more_columns.begin(), table.more_columns.end());
  const Report report(std::move(columns), style);
  std::string text = report.header();
  for (const UseRow& row : table.rows) {
    report.append_row(text, view, [&](std::size_t column) -> Cell {
      if (column >= fields.size()) return row.more[column - fields.size()];
      const use::Field& field = *fields[column];
      return field.time != nullptr ? Cell(time.spell(row.*field.time, row.possible)) : field.other(row, view);
    });
  }
  return text;
}

std::vector<FieldName> use_field_names() {
  std::vector<FieldName> names;
  for (const use::Field& field : use::kFields) names.push_back({field.name, 0, field.help});
  return names;
}

}  // namespace spur::cli
