// The lease, as one row of the database. The function clock_ms() gives the database's time.
//
// No transaction here waits for its client, so a controller that is frozen holds no lock on that row.
#pragma once

#include "store/database.hpp"
#include "store/lease.hpp"

namespace spur::sql {

class SqlLease : public Lease {
 public:
  Result<Leader> leader() final;
  Result<Bid> take(std::string_view name, Duration term, Epoch over, Epoch above = 0) final;
  Status renew(Epoch epoch, Duration term) override;
  Result<std::string> keyring() final;
  Status save_keyring(Epoch epoch, std::string_view keyring) final;

  // Nobody can take the lease after this.
  Status mark_moved(Epoch epoch);

 protected:
  // With tables of the present format.
  virtual Result<Database*> reach() = 0;
  virtual Status prepare_to_take() = 0;
  // No transaction of an earlier epoch can begin any more. Returns when none that has begun can still commit.
  virtual Status shut_out_before(Epoch epoch) = 0;

 private:
  // The statement returns a row if the epoch is the present one.
  Status update(Database::Mode mode, Sql sql, Values values);
};

inline Value epoch_value(Epoch epoch) { return static_cast<std::int64_t>(epoch); }

Failed epoch_is_over();

}  // namespace spur::sql
