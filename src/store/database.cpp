#include "store/database.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <array>

#include "base/text.hpp"

namespace spur::sql {

Text readable(std::string_view bytes) {
  if (is_printable_ascii(bytes) && bytes.find_first_of("\"\\") == std::string_view::npos) return {std::string(bytes)};
  fmt::memory_buffer quoted;
  // fmt 8 escapes a string only within a list, which it prints as ["..."].
  fmt::format_to(fmt::appender(quoted), "{}", std::array{bytes});
  return {std::string(quoted.begin() + 2, quoted.end() - 2)};
}

Failed damaged(std::string cause) {
  return fail(Error{.message = "the saved state is damaged",
                    .cause = std::move(cause),
                    .cure = "restore it from a backup, or move it aside to start with no jobs"});
}

Status Row::decode(int column, google::protobuf::MessageLite& record) const {
  const std::string_view bytes = blob(column);
  if (record.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) return {};
  return damaged(fmt::format("a {} cannot be read", record.GetTypeName()));
}

void Rows::add(std::span<const Value> row) {
  SPUR_ASSERT(width_ == 0 || width_ == row.size());
  width_ = row.size();
  values_.insert(values_.end(), row.begin(), row.end());
}

Status Database::run(Sql sql, Values values, OnRow on_row) {
  SPUR_CHECK(send(sql, values, std::move(on_row)));
  return wait();
}

Result<std::int64_t> Database::integer(Sql sql, Values values) {
  const std::vector<std::int64_t> found = SPUR_TRY(integers(sql, values));
  return found.empty() ? 0 : found.back();
}

Result<std::vector<std::int64_t>> Database::integers(Sql sql, Values values) {
  std::vector<std::int64_t> found;
  SPUR_CHECK(run(sql, values, [&](const Row& row) {
    found.push_back(row.integer(0));
    return Status{};
  }));
  return found;
}

}  // namespace spur::sql
