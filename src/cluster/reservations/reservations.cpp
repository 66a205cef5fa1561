#include "cluster/reservations/reservations.hpp"

#include <algorithm>
#include <ctime>

#include "base/erase.hpp"
#include "base/text.hpp"
#include "cluster/accounting/known_users.hpp"
#include "cluster/jobs/job_end.hpp"
#include "cluster/reservations/reservation_nodes.hpp"
#include "syntax/times.hpp"

namespace spur {
namespace {

using Window = std::pair<Time, Time>;

Window window_of(const pb::Reservation& it) { return {from_epoch(it.start_time()), from_epoch(it.end_time())}; }

// Days are those of the calendar, so the time of day stays when the clocks change.
Window window_after(pb::Reservation::Repeat repeat, Window window) {
  const auto starting = [&](Time start) { return Window{start, start + (window.second - window.first)}; };
  if (repeat == pb::Reservation::HOURLY) return starting(window.first + Minutes{60});
  std::tm day = local_calendar(window.first);
  const auto is_weekend_in = [&](int days) { return (day.tm_wday + days + 1) % 7 < 2; };
  int days = repeat == pb::Reservation::WEEKLY ? 7 : 1;
  while (repeat == (is_weekend_in(days) ? pb::Reservation::WEEKDAY : pb::Reservation::WEEKEND)) ++days;
  day.tm_mday += days;
  day.tm_isdst = -1;
  return starting(from_epoch(std::mktime(&day)));
}

// It is kept only so that its last jobs can be stopped.
bool only_lingers(const pb::Reservation& it) { return it.repeat() == pb::Reservation::ONCE && it.overrun_end() != 0; }

bool admits_any(const pb::Reservation::Names& rule, const std::vector<std::string>& names) {
  const bool listed =
      std::find_first_of(names.begin(), names.end(), rule.names().begin(), rule.names().end()) != names.end();
  return rule.names().empty() || listed != rule.barred();
}

// The job's, and those above it.
std::vector<std::string> accounts_over(const State& state, const pb::JobRecord& job) {
  std::vector<std::string> accounts{to_lower(job.spec().account())};
  for (const pb::Association* above = state.assoc_table.association(job.association()); above != nullptr;
       above = state.assoc_table.association(above->parent())) {
    accounts.push_back(above->account());
  }
  return accounts;
}

void store_reservation(State& state, const pb::Reservation& reservation) {
  pb::Entry& entry = *state.effects.records.add_entries();
  entry.set_key(reservation.name());
  *entry.mutable_reservation() = reservation;
}

// Brings `last_use_time` up to date, and says whether PURGE_COMP's time has passed since.
bool has_idled_out(State& state, pb::Reservation& reservation) {
  if (reservation.purge_minutes() == 0 || !is_in_force(reservation, state.now)) return false;
  std::int64_t last_use = std::max(reservation.last_use_time(), reservation.start_time());
  for (const Job* job : jobs_naming(state, reservation.name())) {
    const auto end_time = [](const pb::JobRecord& record) { return record.end_time(); };
    last_use = std::max(last_use, job->finished() ? job->glance(end_time) : to_epoch(state.now));
  }
  if (last_use != reservation.last_use_time()) {
    reservation.set_last_use_time(last_use);
    store_reservation(state, reservation);
  }
  return state.now >= from_epoch(last_use) + Minutes{reservation.purge_minutes()};
}

// Started elsewhere, they would take their users by surprise, so they are held unless the reservation says otherwise.
void turn_out_waiting_jobs(State& state, const pb::Reservation& reservation) {
  for (Job* job : jobs_naming(state, reservation.name())) {
    if (!job->pending() && job->state() != pb::JOB_REQUEUED) continue;
    pb::JobRecord& record = state.edit(*job);
    auto& choices = *record.mutable_spec()->mutable_reservation_choices();
    erase_where(choices, [&](const std::string& name) {
      return name == reservation.name() || !state.reservations.contains(name);
    });
    choices.empty() ? record.mutable_spec()->clear_reservation() : record.mutable_spec()->set_reservation(choices[0]);
    if (choices.empty() && !reservation.frees_jobs() && !reservation.flexible() && record.hold() == pb::NOT_HELD) {
      record.set_hold(pb::HELD_FOR_RESERVATION);
    }
    state.review_later(job->id());
  }
}

// Says whether any job that started before `ended` runs on.
bool stop_overrunning_jobs(State& state, const pb::Reservation& reservation, Time ended) {
  const bool due = state.now >= from_epoch(reservation.overrun_end());
  bool any_left = false;
  for (Job* job : jobs_naming(state, reservation.name())) {
    if (reservation.flexible() || !job->active() || from_epoch(job->record().start_time()) >= ended) continue;
    any_left = !due;
    if (!due) break;
    state.note(log::Level::kInfo, "job {} has outlasted the reservation {}", number(job->id()), reservation.name());
    end_job(state, *job, {.state = pb::JOB_TIMEOUT, .reason = Reason::kTimeLimit});
  }
  return any_left;
}

void close_occurrence(State& state, pb::Reservation& reservation) {
  const Time ended = std::min(from_epoch(reservation.end_time()), state.now);
  const bool repeats = reservation.repeat() != pb::Reservation::ONCE;
  if (repeats) {
    advance(reservation);
    while (from_epoch(reservation.end_time()) <= state.now) advance(reservation);
  } else {
    reservation.set_end_time(to_epoch(ended));
    turn_out_waiting_jobs(state, reservation);
  }
  const bool goes_straight_on = repeats && from_epoch(reservation.start_time()) <= ended;
  if (!goes_straight_on && reservation.overrun_end() == 0) {
    reservation.set_overrun_end(to_epoch(ended + state.policy().reservation_overrun));
  }
}

Time next_concern(const State& state, const pb::Reservation& reservation) {
  Time next = only_lingers(reservation) ? Time::max() : from_epoch(reservation.end_time());
  if (reservation.overrun_end() != 0) next = std::min(next, from_epoch(reservation.overrun_end()));
  // These two wait for their jobs to end, of which nobody tells them.
  if (reservation.purge_minutes() != 0 || only_lingers(reservation)) {
    const Time next_minute = std::chrono::floor<Minutes>(state.now) + Minutes{1};
    next = std::min(next, std::max(next_minute, from_epoch(reservation.start_time())));
  }
  return next;
}

void tend_reservation(State& state, const std::string& name) {
  const bool idled_out = has_idled_out(state, state.reservations.at(name));
  pb::Reservation reservation = state.reservations.at(name);
  const std::string before = reservation.SerializeAsString();
  if (!only_lingers(reservation) && (idled_out || from_epoch(reservation.end_time()) <= state.now)) {
    close_occurrence(state, reservation);
  }
  const Time ended = reservation.repeat() == pb::Reservation::ONCE
                         ? Time::max()
                         : from_epoch(reservation.overrun_end()) - state.policy().reservation_overrun;
  if (reservation.overrun_end() != 0 && !stop_overrunning_jobs(state, reservation, ended)) {
    if (only_lingers(reservation)) {
      turn_out_waiting_jobs(state, reservation);
      return drop_reservation(state, name);
    }
    reservation.clear_overrun_end();
  }
  // The nodes' partitions and reservations are not known until the scheduler has been told, which brings us here again.
  if (!state.scheduler_is_behind()) follow_nodes(state, reservation);
  if (reservation.SerializeAsString() != before) keep_reservation(state, reservation);
  state.remind(Chore::kReservations, next_concern(state, reservation));
}

}  // namespace

bool sees_reservation(const State& state, const Caller& caller, const Visibility& visibility,
                      const pb::Reservation& reservation) {
  if (!visibility.hidden().reservations) return true;
  pb::JobRecord job;
  job.set_uid(caller.uid);
  job.set_user(caller.user);
  const AssocTable::Associations own = state.assoc_table.associations_of(caller.user);
  return check_may_use(state, reservation, job, caller) ||
         std::any_of(own.begin(), own.end(), [&](const pb::Association* association) {
           job.set_association(association->id());
           job.mutable_spec()->set_account(association->account());
           return check_may_use(state, reservation, job, caller).has_value();
         });
}

Answer list_reservations(const State& state, const Call& call) {
  const Visibility visibility(state, call.caller);
  std::map<std::uint32_t, const pb::Reservation*> in_order;
  for (const auto& [name, reservation] : state.reservations) {
    if (sees_reservation(state, call.caller, visibility, reservation)) in_order.emplace(reservation.id(), &reservation);
  }
  pb::Reply reply;
  pb::ReservationList& list = *reply.mutable_reservations();
  list.set_now(to_epoch(state.now));
  list.set_cluster(state.site.contact.cluster);
  for (const auto& [id, reservation] : in_order) {
    *list.add_reservations() = *reservation;
    pb::ReservationList::Size& size = *list.add_sizes();
    for (const NodeId node : reserved_nodes(state, *reservation)) {
      const pb::Hardware& hardware = state.sched_node(node).hardware;
      size.set_nodes(size.nodes() + 1);
      size.set_cores(size.cores() + hardware.sockets() * hardware.cores_per_socket());
      size.set_cpus(size.cpus() + hardware.cpus());
    }
  }
  return reply;
}

std::vector<Window> occurrences(const pb::Reservation& reservation, Time until) {
  constexpr std::size_t kMost = 1000;
  std::vector<Window> windows{window_of(reservation)};
  while (reservation.repeat() != pb::Reservation::ONCE && windows.size() < kMost) {
    const Window next = window_after(reservation.repeat(), windows.back());
    if (next.first >= until) break;
    windows.push_back(next);
  }
  return windows;
}

bool is_in_force(const pb::Reservation& reservation, Time now) {
  return from_epoch(reservation.start_time()) <= now && now < from_epoch(reservation.end_time());
}

bool ever_meet(const pb::Reservation& a, const pb::Reservation& b) {
  Window of_a = window_of(a);
  Window of_b = window_of(b);
  // Once both have begun, every week is like the first.
  const Time horizon = std::max(of_a.first, of_b.first) + std::chrono::days{8};
  while (std::min(of_a.first, of_b.first) < horizon) {
    if (of_a.first < of_b.second && of_b.first < of_a.second) return true;
    const bool a_is_earlier = of_a.second <= of_b.first;
    const pb::Reservation::Repeat repeat = (a_is_earlier ? a : b).repeat();
    if (repeat == pb::Reservation::ONCE) return false;
    Window& earlier = a_is_earlier ? of_a : of_b;
    earlier = window_after(repeat, earlier);
  }
  return false;
}

void advance(pb::Reservation& reservation) {
  const Window next = window_after(reservation.repeat(), window_of(reservation));
  reservation.set_start_time(to_epoch(next.first));
  reservation.set_end_time(to_epoch(next.second));
}

Status check_may_use(const State& state, const pb::Reservation& reservation, const pb::JobRecord& job,
                     const Caller& caller) {
  if (only_lingers(reservation))
    return fail(Error{.message = "Requested reservation is invalid", .cause = "it is over"});
  if (job.uid() == 0 || job.uid() == state.identity.slurm_user) return {};
  // Only the caller's groups are known. An operator who acts for another user is taken at their word.
  const bool in_group = caller.uid == job.uid() ? admits_any(reservation.groups(), caller.groups)
                                                : reservation.groups().names().empty() || is_operator(state, caller);
  if (in_group && admits_any(reservation.users(), {job.user(), std::to_string(job.uid())}) &&
      admits_any(reservation.accounts(), accounts_over(state, job))) {
    return {};
  }
  if (!in_group && !caller.groups_known)
    return directory_is_away("the reservation is for groups, and the user's are not known");
  return fail(Error{.code = Errc::kDenied,
                    .message = "Access denied to requested reservation",
                    .cure = fmt::format("`scontrol show reservation {}` says whom it is for", reservation.name())});
}

bool reservations_name_groups(const State& state) {
  return std::any_of(state.reservations.begin(), state.reservations.end(),
                     [](const auto& named) { return !named.second.groups().names().empty(); });
}

std::vector<std::string> open_reservation_choices(const State& state, const pb::JobRecord& job) {
  std::vector<std::string> open;
  if (job.has_het()) return open;
  for (const std::string& name : job.spec().reservation_choices()) {
    const auto choice = state.reservations.find(name);
    if (choice == state.reservations.end()) continue;
    if (choice->second.flexible() || from_epoch(choice->second.start_time()) <= state.now) open.push_back(name);
  }
  return open;
}

const std::set<JobId>& jobs_in_reservations(State& state) {
  for (const JobId id : state.edited) state.index(state.jobs.at(id));
  return state.in_reservations;
}

std::vector<Job*> jobs_naming(State& state, const std::string& reservation) {
  std::vector<Job*> found;
  for (const JobId id : jobs_in_reservations(state)) {
    Job& job = state.jobs.at(id);
    if (job.glance([&](const pb::JobRecord& record) { return record.spec().reservation() == reservation; }))
      found.push_back(&job);
  }
  return found;
}

void keep_reservation(State& state, const pb::Reservation& reservation) {
  state.reservations[reservation.name()] = reservation;
  store_reservation(state, reservation);
  state.reservations_changed = true;
  state.remind(Chore::kReservations, next_concern(state, reservation));
}

void drop_reservation(State& state, const std::string& name) {
  state.note(log::Level::kInfo, "the reservation {} is gone", name);
  pb::Entry& entry = *state.effects.records.add_entries();
  entry.set_key(name);
  entry.set_removed(true);
  entry.mutable_reservation();
  state.reservations.erase(entry.key());
  state.reservations_changed = true;
}

void tend_reservations(State& state) {
  std::vector<std::string> names;
  for (const auto& [name, reservation] : state.reservations) names.push_back(name);
  for (const std::string& name : names) tend_reservation(state, name);
}

}  // namespace spur
