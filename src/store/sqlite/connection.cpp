#include "store/sqlite/connection.hpp"

#include <fmt/format.h>
#include <sqlite3.h>

#include <cerrno>
#include <system_error>

#include "base/replace.hpp"
#include "base/text.hpp"
#include "store/sqlite/file_system.hpp"

namespace spur::sql {
namespace {

// Readers never wait for the writer; this is for an administrator's sqlite3 shell.
constexpr int kBusyMilliseconds = 10'000;

std::string in_sqlite_dialect(Sql sql, std::size_t width) {
  return replace_all(replace_all(sql.text, "= ANY(?1)", "IN (SELECT value FROM json_each(?1))"), "(...)",
                     '(' + join(std::vector<std::string_view>(width, "?"), ", ") + ')');
}

int bind_value(sqlite3_stmt* statement, int index, const Value& value) {
  if (const auto* number = std::get_if<std::int64_t>(&value)) return ::sqlite3_bind_int64(statement, index, *number);
  if (const auto* bytes = std::get_if<std::string_view>(&value)) {
    // A null pointer would bind NULL.
    return ::sqlite3_bind_blob64(statement, index, bytes->empty() ? "" : bytes->data(), bytes->size(), SQLITE_STATIC);
  }
  if (const auto* words = std::get_if<Text>(&value)) {
    return ::sqlite3_bind_text64(statement, index, words->text.data(), words->text.size(), SQLITE_STATIC, SQLITE_UTF8);
  }
  if (const auto* keys = std::get_if<Keys>(&value)) {
    const std::string list = fmt::format("[{}]", fmt::join(*keys, ","));
    return ::sqlite3_bind_text64(statement, index, list.data(), list.size(), SQLITE_TRANSIENT, SQLITE_UTF8);
  }
  return ::sqlite3_bind_null(statement, index);
}

class SqliteRow final : public Row {
 public:
  explicit SqliteRow(sqlite3_stmt* statement) : statement_(statement) {}

  int size() const override { return ::sqlite3_column_count(statement_); }

  Value value(int column) const override {
    const int type = ::sqlite3_column_type(statement_, column);
    if (type == SQLITE_NULL) return {};
    if (type == SQLITE_INTEGER) return integer(column);
    return type == SQLITE_TEXT ? Value{Text{std::string(blob(column))}} : Value{blob(column)};
  }

  std::int64_t integer(int column) const override { return ::sqlite3_column_int64(statement_, column); }

  std::string_view blob(int column) const override {
    const void* bytes = ::sqlite3_column_blob(statement_, column);
    return {static_cast<const char*>(bytes), static_cast<std::size_t>(::sqlite3_column_bytes(statement_, column))};
  }

 private:
  sqlite3_stmt* statement_;
};

}  // namespace

void Sqlite::Close::operator()(sqlite3* connection) const { ::sqlite3_close_v2(connection); }
void Sqlite::Close::operator()(sqlite3_stmt* statement) const { ::sqlite3_finalize(statement); }

Result<std::unique_ptr<Sqlite>> Sqlite::open(const std::string& path, Access access) {
  // SQLite would otherwise count each allocation, under one lock for all threads. This has an effect only before its
  // first use.
  [[maybe_unused]] static const int kConfigured = ::sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  // On a shared file system, one lock keeps all other processes out, and the log's index is in this one's memory.
  // SQLite allows that only to connections that could write.
  const bool is_exclusive = !is_on_local_disk(path);
  const bool read_only = access == Access::kRead && !is_exclusive;
  const int flags = SQLITE_OPEN_NOMUTEX | (read_only ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE);
  sqlite3* connection = nullptr;
  const int code = ::sqlite3_open_v2(path.c_str(), &connection, flags, is_exclusive ? "unix-excl" : nullptr);
  auto database = std::make_unique<Sqlite>();
  database->connection_.reset(connection);
  if (code != SQLITE_OK) return database->failure();
  ::sqlite3_busy_timeout(connection, kBusyMilliseconds);
  database->checkpoint_on_close(false);
  // The kernel caches the file too, a sort must not need room on another disk, and an erased environment must be gone.
  SPUR_CHECK(database->send_script(
      "PRAGMA synchronous = FULL; PRAGMA cache_size = -2048; PRAGMA temp_store = MEMORY; PRAGMA secure_delete = ON;"
      "PRAGMA journal_size_limit = 16777216"));
  return database;
}

Status Sqlite::set_clock(std::function<Time()> clock) {
  clock_ = std::move(clock);
  const auto tell = [](sqlite3_context* context, int /*count*/, sqlite3_value** /*arguments*/) {
    ::sqlite3_result_int64(context,
                           static_cast<Sqlite*>(::sqlite3_user_data(context))->clock_().time_since_epoch().count());
  };
  const int code = ::sqlite3_create_function(handle(), "clock_ms", 0, SQLITE_UTF8, this, tell, nullptr, nullptr);
  return code == SQLITE_OK ? Status() : failure();
}

void Sqlite::checkpoint_on_close(bool enabled) {
  ::sqlite3_db_config(handle(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, enabled ? 0 : 1, nullptr);
}

Status Sqlite::transaction(Mode mode, const std::function<Status()>& body) {
  Status outcome = send(mode == Mode::kRead ? Sql("BEGIN") : Sql("BEGIN IMMEDIATE")).and_then(body).and_then([this] {
    return send("COMMIT");
  });
  // Some errors end the transaction by themselves.
  if (::sqlite3_get_autocommit(handle()) == 0) send("ROLLBACK");
  return outcome;
}

Status Sqlite::send(Sql sql, Values values, OnRow on_row) {
  sqlite3_stmt* statement = SPUR_TRY(prepare(sql, 0));
  return execute(statement, {values.begin(), values.size()}, on_row);
}

Status Sqlite::send_rows(Sql sql, const Rows& rows) {
  if (rows.size() == 0) return {};
  sqlite3_stmt* statement = SPUR_TRY(prepare(sql, rows.width()));
  for (std::size_t row = 0; row < rows.size(); ++row) SPUR_CHECK(execute(statement, rows[row], nullptr));
  return {};
}

Status Sqlite::send_script(Sql statements) {
  if (::sqlite3_exec(handle(), statements.text, nullptr, nullptr, nullptr) != SQLITE_OK) return failure();
  return {};
}

Result<sqlite3_stmt*> Sqlite::prepare(Sql sql, std::size_t width) {
  auto& kept = statements_[sql.text];
  if (kept) return kept.get();
  const std::string text = in_sqlite_dialect(sql, width);
  sqlite3_stmt* statement = nullptr;
  if (::sqlite3_prepare_v3(handle(), text.c_str(), -1, SQLITE_PREPARE_PERSISTENT, &statement, nullptr) != SQLITE_OK) {
    return failure();
  }
  kept.reset(statement);
  return statement;
}

Status Sqlite::execute(sqlite3_stmt* statement, std::span<const Value> values, const OnRow& on_row) {
  const std::unique_ptr<sqlite3_stmt, decltype(&::sqlite3_reset)> reset_at_end(statement, ::sqlite3_reset);
  int index = 0;
  for (const Value& value : values) {
    if (bind_value(statement, ++index, value) != SQLITE_OK) return failure();
  }
  SPUR_ASSERT(index == ::sqlite3_bind_parameter_count(statement));
  int code = SQLITE_OK;
  while ((code = ::sqlite3_step(statement)) == SQLITE_ROW) {
    if (on_row) SPUR_CHECK(on_row(SqliteRow(statement)));
  }
  if (code != SQLITE_DONE) return failure();
  return {};
}

Failed Sqlite::failure() const {
  const int code = ::sqlite3_errcode(handle());
  Error error{.message = ::sqlite3_errmsg(handle())};
  if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB) return damaged(error.message);
  if (code == SQLITE_FULL) {
    error.system_error = ENOSPC;
    error.cure = "make room in the controller's state folder";
  } else if (code == SQLITE_IOERR || code == SQLITE_CANTOPEN) {
    error.cause = std::generic_category().message(::sqlite3_system_errno(handle()));
  }
  return fail(std::move(error));
}

}  // namespace spur::sql
