// Pages of history. The caller provides the transaction.
#pragma once

#include "proto/client.pb.h"
#include "store/time_buckets.hpp"

namespace spur::sql {

// A page of keys among which are all that the filter picks in the period, by whichever index suits the filter.
Result<RunPage> find_candidates(Database& database, const pb::JobFilter& filter, Search period, std::uint64_t cursor);

Status read_history(Database& database, const pb::ListHistory& query, pb::JobList& page);

}  // namespace spur::sql
