#include "store/postgres/connection.hpp"

#include <poll.h>

#include <array>
#include <cerrno>

#include "store/sql_lease.hpp"

namespace spur::sql {
namespace {

using PostgresResult = std::unique_ptr<PGresult, decltype(&::PQclear)>;

constexpr int kBinaryFormat = 1;
constexpr std::int64_t kForSession = 0;
constexpr std::int64_t kForTransaction = 1;
// Far below what the server allows in one value.
constexpr std::size_t kBytesInStatement = 4U << 20U;
constexpr std::size_t kRowsWorthFlushing = 100;

// Each statement is planned once, perhaps while the tables are empty, and each is written for an index. The keepalives
// let the server forget a controller that has vanished. With ?1 = 1 they last for one transaction.
constexpr Sql kSessionSettings = R"(
    SELECT count(set_config(name, setting, ?1 <> 0)) FROM (VALUES
      ('search_path', 'spur'), ('default_transaction_isolation', 'read committed'),
      ('statement_timeout', '0'), ('lock_timeout', '30s'), ('idle_in_transaction_session_timeout', '0'),
      ('tcp_keepalives_idle', '10'), ('tcp_keepalives_interval', '5'), ('tcp_keepalives_count', '4'),
      ('plan_cache_mode', 'force_generic_plan'), ('jit', 'off'), ('max_parallel_workers_per_gather', '0'),
      ('enable_seqscan', 'off'), ('enable_bitmapscan', 'off'), ('enable_hashjoin', 'off'), ('enable_mergejoin', 'off')
    ) AS settings (name, setting))";

// For each transaction, so that the site's own setting counts at once whenever it is stronger.
constexpr Sql kSyncCommit =
    "SELECT set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'), true)";

Error error_of(const Libpq& libpq, const PGresult* result, const PGconn* link) {
  const char* code = libpq.PQresultErrorField(result, PG_DIAG_SQLSTATE);
  const char* words = libpq.PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
  if (code == nullptr || words == nullptr) return unreachable(libpq.PQerrorMessage(link)).value();
  const std::string_view state = code;
  if (state == "SP001") return epoch_is_over().value();
  // Waiting does not mend what is wrong with a statement, its values or its rights.
  for (const std::string_view kind : {"0A", "22", "23", "3F", "42", "54"}) {
    if (state.starts_with(kind)) return {.message = "the database has refused", .cause = words};
  }
  return unreachable(words).value();
}

bool is_readable(int descriptor) {
  pollfd watched{.fd = descriptor, .events = POLLIN};
  return ::poll(&watched, 1, 0) > 0;
}

std::size_t bytes_in(std::span<const Value> row) {
  std::size_t bytes = row.size_bytes();
  for (const Value& value : row) {
    if (const auto* blob = std::get_if<std::string_view>(&value)) bytes += blob->size();
  }
  return bytes;
}

}  // namespace

Postgres::Postgres(std::shared_ptr<Server> server, Settings settings)
    : server_(std::move(server)),
      libpq_(server_->libpq()),
      settings_(std::move(settings)),
      link_(nullptr, libpq_.PQfinish) {}

Status Postgres::transaction(Mode mode, const std::function<Status()>& body) {
  SPUR_CHECK(connect());
  transaction_ = mode;
  const Status outcome = begin(mode).and_then(body).and_then([this] { return run("COMMIT"); });
  transaction_.reset();
  return outcome ? outcome : end_session(outcome.error());
}

Status Postgres::begin(Mode mode) {
  SPUR_CHECK(send(mode == Mode::kRead ? Sql("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
                                      : Sql("BEGIN ISOLATION LEVEL READ COMMITTED")));
  if (is_pooled_) SPUR_CHECK(send(kSessionSettings, {kForTransaction}));
  if (mode == Mode::kRead) return {};
  return send(mode == Mode::kWrite ? kSyncCommit : Sql("SET LOCAL synchronous_commit = off"));
}

Status Postgres::send(Sql sql, Values values, OnRow on_row) {
  SPUR_CHECK(prepare_to_send());
  return enqueue(sql, 0, parameters_of(values), std::move(on_row));
}

Status Postgres::send_rows(Sql sql, const Rows& rows) {
  SPUR_CHECK(prepare_to_send());
  for (std::size_t first = 0, end = 0; first < rows.size(); first = end) {
    for (std::size_t bytes = 0; end < rows.size() && bytes < kBytesInStatement; ++end) bytes += bytes_in(rows[end]);
    SPUR_CHECK(enqueue(sql, rows.width(), parameters_of(rows, first, end), nullptr));
    // The server works on a large batch while the rest is being made, and libpq's buffer stays small.
    if (end - first >= kRowsWorthFlushing || end < rows.size()) SPUR_CHECK(flush());
  }
  return {};
}

Status Postgres::send_script(Sql statements) {
  SPUR_CHECK(prepare_to_send());
  unanswered_.emplace_back();
  return check(libpq_.PQsendQueryParams(link_.get(), postgres_script(statements).c_str(), 0, nullptr, nullptr, nullptr,
                                        nullptr, kBinaryFormat));
}

Status Postgres::wait() {
  if (unanswered_.empty()) return {};
  SPUR_CHECK(check(libpq_.PQpipelineSync(link_.get())));
  SPUR_CHECK(flush());
  const Status outcome = read_answers();
  return outcome ? outcome : end_session(outcome.error());
}

// Outside transaction(), the server takes all the statements up to a wait() as one transaction.
Status Postgres::prepare_to_send() {
  SPUR_CHECK(connect());
  if (!is_pooled_ || transaction_ || !unanswered_.empty()) return {};
  return enqueue(kSessionSettings, 0, parameters_of({kForTransaction}), nullptr);
}

Status Postgres::connect() {
  // The rest of a transaction must never go to a new session.
  if (transaction_) return link_ ? Status() : unreachable("the session has ended");
  if (is_readable(settings_.abandoned)) return end_session(unreachable("it has been given up").value());
  // All that a server says to an idle session is goodbye, or news that a new session gets too.
  if (link_ && unanswered_.empty() && is_readable(libpq_.PQsocket(link_.get()))) end_session({});
  if (link_) return {};
  link_ = SPUR_TRY(server_->connect(settings_.purpose));
  const Status outcome = set_up_session();
  return outcome ? outcome : end_session(outcome.error());
}

Status Postgres::set_up_session() {
  libpq_.PQsetNoticeProcessor(
      link_.get(), [](void* /*unused*/, const char* /*notice*/) {}, nullptr);
  SPUR_CHECK(check(libpq_.PQsetnonblocking(link_.get(), 1) == 0 ? libpq_.PQenterPipelineMode(link_.get()) : 0));
  is_pooled_ = true;
  const auto check_server = [this](const Row& row) -> Status {
    // A pooler makes up the process number that it tells a client.
    is_pooled_ = row.integer(2) != libpq_.PQbackendPID(link_.get());
    if (row.blob(0) != "on") {
      return fail(Error{.message = "the database would lose jobs in a power cut",
                        .cause = "its server has fsync = off",
                        .cure = "set fsync = on in postgresql.conf"});
    }
    // Any other would refuse some user's job name.
    if (row.blob(1) == "UTF8" || row.blob(1) == "SQL_ASCII") return {};
    return fail(Error{.message = fmt::format("the database has the encoding {}", row.blob(1)),
                      .cure = "make one with `createdb --encoding UTF8 --template template0`"});
  };
  SPUR_CHECK(enqueue("SELECT current_setting('fsync'), current_setting('server_encoding'), pg_backend_pid()::bigint", 0,
                     {}, check_server));
  SPUR_CHECK(wait());
  if (!is_pooled_) SPUR_CHECK(enqueue(kSessionSettings, 0, parameters_of({kForSession}), nullptr));
  return wait();
}

Status Postgres::enqueue(Sql sql, std::size_t width, const Parameters& parameters, OnRow on_row) {
  const auto count = static_cast<int>(parameters.types.size());
  std::vector<const char*> values;
  std::vector<int> lengths;
  for (int i = 0; i < count; ++i) {
    values.push_back(parameters.is_null[i] ? nullptr : parameters.bytes[i].data());
    lengths.push_back(static_cast<int>(parameters.bytes[i].size()));
  }
  const std::vector<int> formats(count, kBinaryFormat);
  if (is_pooled_) {
    unanswered_.push_back(std::move(on_row));
    return check(libpq_.PQsendQueryParams(link_.get(), postgres_statement(sql, width).c_str(), count,
                                          parameters.types.data(), values.data(), lengths.data(), formats.data(),
                                          kBinaryFormat));
  }
  std::string& name = prepared_[sql.text];
  if (name.empty()) {
    name = std::to_string(prepared_.size());
    unanswered_.emplace_back();
    SPUR_CHECK(check(libpq_.PQsendPrepare(link_.get(), name.c_str(), postgres_statement(sql, width).c_str(), count,
                                          parameters.types.data())));
  }
  unanswered_.push_back(std::move(on_row));
  return check(libpq_.PQsendQueryPrepared(link_.get(), name.c_str(), count, values.data(), lengths.data(),
                                          formats.data(), kBinaryFormat));
}

Status Postgres::flush() {
  int unsent = 0;
  while ((unsent = libpq_.PQflush(link_.get())) > 0) SPUR_CHECK(await(POLLIN | POLLOUT));
  return check(unsent == 0 ? 1 : 0);
}

Status Postgres::read_answers() {
  while (!unanswered_.empty()) {
    const OnRow on_row = std::move(unanswered_.front());
    unanswered_.pop_front();
    // A whole table need not fit in memory.
    if (on_row) libpq_.PQsetSingleRowMode(link_.get());
    SPUR_CHECK(read_answer(on_row));
  }
  return read_answer(nullptr);
}

// To the end of one statement's results, or to the mark at the end of all.
Status Postgres::read_answer(const OnRow& on_row) {
  while (true) {
    while (libpq_.PQisBusy(link_.get()) != 0) SPUR_CHECK(await(POLLIN));
    const PostgresResult result(libpq_.PQgetResult(link_.get()), libpq_.PQclear);
    if (!result) return check(libpq_.PQstatus(link_.get()) == CONNECTION_OK ? 1 : 0);
    const ExecStatusType status = libpq_.PQresultStatus(result.get());
    if (status == PGRES_PIPELINE_SYNC) return {};
    if (status != PGRES_COMMAND_OK && status != PGRES_TUPLES_OK && status != PGRES_SINGLE_TUPLE) {
      return fail(error_of(libpq_, result.get(), link_.get()));
    }
    for (int row = 0; on_row && row < libpq_.PQntuples(result.get()); ++row) {
      SPUR_CHECK(on_row(PostgresRow(libpq_, result.get(), row)));
    }
  }
}

Status Postgres::await(short events) {
  const Duration patience = transaction_ == Mode::kWrite ? settings_.sync_patience : settings_.patience;
  std::array watched{pollfd{.fd = libpq_.PQsocket(link_.get()), .events = events},
                     pollfd{.fd = settings_.abandoned, .events = POLLIN}};
  const int ready = ::poll(watched.data(), watched.size(), static_cast<int>(patience.count()));
  if (ready < 0 && errno == EINTR) return {};
  if (watched[1].revents != 0) return end_session(unreachable("it has been given up").value());
  if (ready <= 0)
    return end_session(unreachable(fmt::format("it has been silent for {} ms", patience.count())).value());
  return check(libpq_.PQconsumeInput(link_.get()));
}

Status Postgres::check(int succeeded) {
  return succeeded != 0 ? Status() : end_session(unreachable(libpq_.PQerrorMessage(link_.get())).value());
}

Failed Postgres::end_session(Error error) {
  link_.reset();
  prepared_.clear();
  unanswered_.clear();
  return fail(std::move(error));
}

}  // namespace spur::sql
