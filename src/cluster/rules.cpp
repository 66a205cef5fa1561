#include "cluster/rules.hpp"

#include "cluster/job_life.hpp"
#include "cluster/reservations.hpp"
#include "cluster/terms.hpp"
#include "syntax/hostlist.hpp"

namespace spur {
namespace {

// A job that would run into a later one runs into an earlier one too, so the rest matter only to forecasts.
constexpr std::size_t kOccurrencesBooked = 3;
constexpr Duration kLongestRepeat = std::chrono::days{7};

void add_bookings(State& state, const pb::Reservation& reservation, std::vector<Booking>& bookings) {
  Booking booking{.name = reservation.name(), .maintenance = reservation.maintenance()};
  add_licenses(booking.licenses, reservation.licenses());
  for (const std::string& name : expand_hosts(reservation.nodes()).value_or(std::vector<std::string>{})) {
    if (const std::optional<NodeId> node = state.find_node(name)) booking.nodes.push_back(*node);
  }
  auto periods = occurrences(reservation, from_epoch(reservation.start_time()) + kOccurrencesBooked * kLongestRepeat);
  periods.resize(std::min(periods.size(), kOccurrencesBooked));
  for (const auto& [from, until] : periods) {
    booking.period = {from, until};
    bookings.push_back(booking);
  }
  for (const std::int64_t turn : {reservation.start_time(), reservation.end_time()}) {
    if (from_epoch(turn) > state.now) state.remind(Chore::kBookings, from_epoch(turn));
  }
}

}  // namespace

void refresh_rules(State& state) {
  std::vector<Booking> bookings;
  for (const auto& [name, reservation] : state.reservations) add_bookings(state, reservation, bookings);
  state.scheduler.survey(state.pools, bookings, state.now);
  const auto counts_its_cpus = [](const Pool& pool) { return pool.partition.has_max_cpus_per_node(); };
  if (state.policy().preemption.by != PreemptionRules::By::kNothing ||
      std::any_of(state.pools.begin(), state.pools.end(), counts_its_cpus)) {
    for (Job* job : state.jobs_on_nodes()) {
      refresh_holdings(state, *job);
      set_alarm(state, *job);
    }
  }
  if (!state.scheduler.gate().in_use()) return;
  const auto count = [&](const pb::JobRecord& record) { recount(state, record); };
  for (const auto& [id, job] : state.jobs) {
    if (!job.finished()) job.glance(count);
  }
}

void recount(State& state, const pb::JobRecord& job) {
  const bool unfinished = !has_ended(job.state()) || job.state() == pb::JOB_REQUEUED;
  const Terms terms = terms_of(state, job, own_pool(state, job));
  const bool holds_nodes = !job.unreleased().empty() && state.scheduler.gate().concerns(terms);
  state.scheduler.gate().count(JobId{job.id()}, terms, unfinished ? jobs_in(job) : 0,
                               holds_nodes ? std::optional(claim_of(state, job)) : std::nullopt);
}

}  // namespace spur
