// Jobs and steps in their tables. The caller provides the transaction.
#pragma once

#include "proto/store.pb.h"
#include "store/database.hpp"

namespace spur::sql {

std::int64_t key_of(const pb::JobRecord& job);

Status write_jobs(Database& database, std::span<const pb::Records> batch);
Status write_steps(Database& database, std::span<const pb::Records> batch);

// In order of key. `on_job` may take the record's contents, and must not use the database.
Status read_jobs(Database& database, Keys runs, const std::function<void(pb::JobRecord&)>& on_job);

// Those of the runs that are not their job's last.
Result<std::vector<std::int64_t>> with_later_attempts(Database& database, Keys runs);

}  // namespace spur::sql
