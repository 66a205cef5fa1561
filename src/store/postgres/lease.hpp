// The lease in PostgreSQL, and the sessions that write under it.
#pragma once

#include "store/postgres/connection.hpp"
#include "store/postgres/recent_commits.hpp"
#include "store/sql_lease.hpp"

namespace spur::sql {

class PostgresLease final : public SqlLease {
 public:
  explicit PostgresLease(std::shared_ptr<Server> server, std::shared_ptr<const RecentCommits> recent = nullptr);

  // It also ends the epoch if the database lacks one of the `recent` commits.
  Status renew(Epoch epoch, Duration term) override;

 private:
  Result<Database*> reach() override;
  Status prepare_to_take() override;
  Status shut_out_before(Epoch epoch) override;

  Postgres database_;
  std::shared_ptr<const RecentCommits> recent_;
  Epoch checked_epoch_ = 0;  // The last in which the database has been seen to have all of them.
  bool has_tables_ = false;
};

// The purpose that a writer's session must have, so that the winner of a later epoch can end it.
std::string writer_of(Epoch epoch);

// One transaction, which fails if the epoch is over.
Status write_in_epoch(Database& writer, Epoch epoch, const std::function<Status()>& body);

}  // namespace spur::sql
