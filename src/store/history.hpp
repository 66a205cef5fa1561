// Pages of history from SQLite. The caller provides the transaction.
#pragma once

#include "proto/client.pb.h"
#include "store/sqlite.hpp"

namespace spur::sqlite {

Status read_history(Database& database, const pb::ListHistory& query, pb::JobList& page);

}  // namespace spur::sqlite
