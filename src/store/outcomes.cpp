#include "store/outcomes.hpp"

namespace spur {

Result<Outcomes> find_outcomes(Store& store, JobId job) {
  pb::ListHistory query;
  query.mutable_filter()->add_jobs()->set_job(number(job));
  Outcomes outcomes;
  do {
    const pb::JobList page = SPUR_TRY(store.history(query));
    for (const pb::JobInfo& info : page.jobs()) outcomes.add(info.record());
    query.set_cursor(page.next());
  } while (query.cursor() != 0);
  return outcomes;
}

}  // namespace spur
