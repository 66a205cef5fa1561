#include "simulate/sacct_trace.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "syntax/cursor.hpp"
#include "syntax/times.hpp"

namespace spur::simulate {
namespace {

struct SacctRow {
  std::string_view id, user, submit, time_limit, elapsed, tres, partition, account, qos, start, state;
};

struct SacctColumn {
  std::string_view name;
  std::string_view SacctRow::*field;
  bool required = false;
};

constexpr std::array kSacctColumns{
    SacctColumn{"JobID", &SacctRow::id, true},
    SacctColumn{"User", &SacctRow::user, true},
    SacctColumn{"Submit", &SacctRow::submit, true},
    SacctColumn{"Timelimit", &SacctRow::time_limit, true},
    SacctColumn{"Elapsed", &SacctRow::elapsed, true},
    SacctColumn{"ReqTRES", &SacctRow::tres, true},
    SacctColumn{"Partition", &SacctRow::partition},
    SacctColumn{"Account", &SacctRow::account},
    SacctColumn{"QOS", &SacctRow::qos},
    SacctColumn{"Start", &SacctRow::start},
    SacctColumn{"State", &SacctRow::state},
};

constexpr std::string_view kHowToMakeOne =
    "make the trace with `sacct -a -X -P -o JobID,User,Account,QOS,Partition,Submit,Start,Timelimit,Elapsed,ReqTRES`";

// Spreadsheets put a field in double quotes if it holds the separator. sacct quotes nothing.
std::vector<std::string_view> split_fields(std::string_view line, char separator) {
  std::vector<std::string_view> fields;
  for (std::size_t start = 0; start <= line.size();) {
    const bool is_quoted = separator != '|' && line.substr(start).starts_with('"');
    std::size_t end = start;
    for (bool within = false; end < line.size() && (within || line[end] != separator); ++end) {
      if (is_quoted && line[end] == '"') within = !within;
    }
    const std::string_view field = trim(line.substr(start, end - start));
    fields.push_back(is_quoted && field.size() > 1 && field.ends_with('"') ? field.substr(1, field.size() - 2) : field);
    start = end + 1;
  }
  return fields;
}

// 2030-06-01T08:30:00, or the seconds of SLURM_TIME_FORMAT=%s.
std::optional<Time> read_stamp(std::string_view text) {
  if (const auto seconds = to_integer<std::uint32_t>(text)) return from_epoch(*seconds);
  Cursor cursor(text);
  bool sound = true;
  const auto next = [&](std::size_t digits, int most, std::string_view separators) {
    const std::string_view written = cursor.digits();
    const int value = to_integer<int>(written).value_or(0);
    sound &= written.size() == digits && value <= most;
    sound &= separators.empty() ? cursor.at_end() : cursor.take_while(separators).size() == 1;
    return value;
  };
  const std::chrono::year year{next(4, 9999, "-")};
  const int month = next(2, 12, "-");
  const std::chrono::year_month_day day = year / month / next(2, 31, "T ");
  const std::chrono::hours hours{next(2, 23, ":")};
  const Minutes minutes{next(2, 59, ":")};
  const Seconds seconds{next(2, 59, "")};
  if (!sound || !day.ok() || year < std::chrono::year{1970}) return std::nullopt;
  return std::chrono::sys_days(day) + hours + minutes + seconds;
}

Result<std::uint32_t> read_limit(std::string_view text) {
  if (text.empty() || equal_ignoring_case(text, "Partition_Limit") || equal_ignoring_case(text, "INVALID")) return 0;
  return parse_time_limit(text);
}

// For a job with no time elapsed, which may also have been over within its first second.
bool shows_no_start(const SacctRow& row) {
  return equal_ignoring_case(row.start, "None") || equal_ignoring_case(row.start, "Unknown") ||
         Cursor(row.state).skip("PENDING") || Cursor(row.state).skip("CANCELLED") ||
         row.id.find('[') != std::string_view::npos;
}

Status add_row(const SacctRow& row, TraceBuilder& trace) {
  if (row.id.find('.') != std::string_view::npos) return {};  // A step.
  if (row.id.empty() || row.user.empty()) return fail("{} is empty", row.id.empty() ? "JobID" : "User");
  const Result<Seconds> elapsed = parse_duration(row.elapsed);
  if (!elapsed) return fail_in("Elapsed", elapsed.error());
  if (*elapsed == Seconds{0} && shows_no_start(row)) {
    trace.add_one_that_never_ran();
    return {};
  }
  if (row.tres.empty())
    return fail(Error{.message = "ReqTRES is empty, so it is not known what the job needs",
                      .cure = "leave the row out, or put the job's AllocTRES in that column"});
  const std::optional<Time> submitted = read_stamp(row.submit);
  if (!submitted) {
    return fail(Error{.message = fmt::format("Submit: '{}' is not a date such as 2030-06-01T08:30:00", row.submit),
                      .cure = "run sacct without SLURM_TIME_FORMAT"});
  }
  const Result<std::uint32_t> limit = read_limit(row.time_limit);
  if (!limit) return fail_in("Timelimit", limit.error());
  const Status added = trace.add(
      {.id = std::string(row.id), .submitted = *submitted, .run_time = *elapsed, .time_limit_minutes = *limit},
      {std::string(row.user), to_lower(row.account), to_lower(row.qos), std::string(row.partition)}, row.tres);
  return added ? added : fail_in("ReqTRES", added.error());
}

}  // namespace

Status SacctReader::read_header(std::string_view line) {
  if (const std::size_t first = line.find_first_of("|,;\t"); first != std::string_view::npos) separator_ = line[first];
  const std::vector<std::string_view> names = split_fields(line, separator_);
  ends_with_tres_ = equal_ignoring_case(names.back(), "ReqTRES");
  std::vector<std::string_view> missing;
  for (const SacctColumn& column : kSacctColumns) {
    const auto found = std::find_if(names.begin(), names.end(),
                                    [&](std::string_view name) { return equal_ignoring_case(name, column.name); });
    places_.push_back(found == names.end() ? std::nullopt : std::optional<std::size_t>(found - names.begin()));
    if (found == names.end() && column.required) missing.push_back(column.name);
  }
  header_ = line;
  width_ = names.size();
  if (missing.empty()) return {};
  return fail(Error{.message = names.size() == 1 ? "this is neither the header of `sacct -P` nor a line of an SWF file"
                                                 : "the header has no " + join(missing, ", "),
                    .cure = std::string(kHowToMakeOne)});
}

Status SacctReader::read_line(std::string_view line, TraceBuilder& trace) {
  if (header_.empty()) return read_header(line);
  if (line == header_) return {};
  std::vector<std::string_view> fields = split_fields(line, separator_);
  // Tabs at the end of a line have been trimmed, and `sacct --delimiter=,` does not quote the commas in ReqTRES.
  if (separator_ == '\t' && fields.size() < width_) fields.resize(width_);
  if (separator_ == ',' && ends_with_tres_ && fields.size() > width_) {
    fields[width_ - 1] = line.substr(fields[width_ - 1].data() - line.data());
    fields.resize(width_);
  }
  if (fields.size() != width_) {
    const std::string cure = fmt::format("leave out columns that may hold a '{}', such as JobName", separator_);
    return fail(Error{.message = fmt::format("the row has {} fields, and the header {}", fields.size(), width_),
                      .cure = fields.size() > width_ ? cure : ""});
  }
  SacctRow row;
  for (std::size_t i = 0; i < kSacctColumns.size(); ++i) {
    if (places_[i]) row.*kSacctColumns[i].field = fields[*places_[i]];
  }
  return add_row(row, trace);
}

}  // namespace spur::simulate
