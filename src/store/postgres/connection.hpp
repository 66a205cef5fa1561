// A session of PostgreSQL, in pipeline mode. It connects when it is needed, and any error ends it, so that no
// transaction is ever left open or in doubt.
#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <unordered_map>

#include "base/time.hpp"
#include "store/database.hpp"
#include "store/postgres/dialect.hpp"
#include "store/postgres/server.hpp"

namespace spur::sql {

class Postgres final : public Database {
 public:
  struct Settings {
    std::string purpose;             // For pg_stat_activity.
    Duration patience{30'000};       // With a server that neither sends nor takes a byte.
    Duration sync_patience{30'000};  // The same, in a transaction that waits for the server's disk.
    int abandoned = -1;              // Once this descriptor is readable, everything fails.
  };

  Postgres(std::shared_ptr<Server> server, Settings settings);

  Status transaction(Mode mode, const std::function<Status()>& body) override;
  Status send(Sql sql, Values values = {}, OnRow on_row = nullptr) override;
  Status send_rows(Sql sql, const Rows& rows) override;
  Status send_script(Sql statements) override;
  Status wait() override;

 private:
  Status connect();
  Status set_up_session();
  Status begin(Mode mode);
  Status prepare_to_send();
  Status enqueue(Sql sql, std::size_t width, const Parameters& parameters, OnRow on_row);
  Status flush();
  Status read_answers();
  Status read_answer(const OnRow& on_row);
  Status await(short events);
  Status check(int succeeded);
  Failed end_session(Error error);

  std::shared_ptr<Server> server_;
  const Libpq& libpq_;
  Settings settings_;
  Server::Link link_;
  std::optional<Mode> transaction_;
  // A pooler such as PgBouncer may give each transaction to another session, so nothing may be left in one.
  bool is_pooled_ = false;
  std::unordered_map<const char*, std::string> prepared_;
  std::deque<OnRow> unanswered_;
};

}  // namespace spur::sql
