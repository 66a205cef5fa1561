// Making reservations, and what time does to them.
#include "cluster/reservations/reservations.hpp"

#include "cli/scontrol/reservation_keys.hpp"
#include "support/outcome.hpp"
#include "syntax/reservation_flags.hpp"
#include "syntax/times.hpp"
#include "unit/cluster/sim.hpp"
#include "views/rows/reservation_row.hpp"

namespace spur::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

constexpr Minutes kHour{60};

class Reservations : public testing::Test {
 protected:
  // With scontrol's keys. Ann and Bob are unknown to this machine, so they go past its check of Users=.
  Result<pb::Reply> change(pb::Edit edit, std::string_view keys, Duration in = {}, std::string_view users = "ann") {
    std::vector<cli::Assignment> assignments;
    for (const std::string_view word : split(keys, ' ')) assignments.emplace_back(word);
    pb::Request request;
    pb::ChangeReservation& asked = *request.mutable_change_reservation();
    asked = SPUR_TRY(cli::read_reservation_keys(pb::EDIT_UPDATE, assignments));
    asked.set_edit(edit);
    if (edit == pb::EDIT_CREATE) {
      asked.set_start_time(to_epoch(sim.now() + in));
      asked.add_users()->set_list(std::string(users));
    }
    return sim.call(request);
  }
  std::string create(std::string_view keys, Duration in = {}, std::string_view users = "ann") {
    return refusal(change(pb::EDIT_CREATE, keys, in, users));
  }
  std::string update(std::string_view keys) { return refusal(change(pb::EDIT_UPDATE, keys)); }

  std::vector<pb::Reservation> all() {
    pb::Request request;
    request.mutable_list_reservations();
    const pb::ReservationList list = must(sim.call(request)).reservations();
    return {list.reservations().begin(), list.reservations().end()};
  }

  Sim sim{"NodeName=n[1-3] CPUs=2\nNodeName=n4 CPUs=2 Features=big\nLicenses=matlab:3\nResvOverRun=5\nMinJobAge=0"};
};

TEST_F(Reservations, CountedNodesAreThoseFreeAtTheTime) {
  sim.submit("-w n1 -t 180");
  sim.submit("-w n2 -t 30");
  sim.update_node("n3", pb::UpdateNodes::DRAIN);
  EXPECT_THAT(create("Res=a Duration=60 NodeCnt=3", kHour), StartsWith("Requested nodes are busy"));
  EXPECT_THAT(create("Res=a Duration=60 NodeCnt=2 Features=big", kHour), StartsWith("Requested node configuration"));
  EXPECT_THAT(all(), IsEmpty());
  EXPECT_EQ(create("Res=a Duration=60 NodeCnt=2", kHour), "accepted");
  EXPECT_EQ(all().at(0).nodes(), "n[2,4]");
}

TEST_F(Reservations, AChosenNodeThatBreaksIsReplacedUnlessItIsStatic) {
  EXPECT_EQ(create("Res=a Duration=60 NodeCnt=1"), "accepted");
  EXPECT_EQ(create("Res=b Duration=60 NodeCnt=1 Flags=STATIC_ALLOC"), "accepted");
  sim.update_node("n[1-2]", pb::UpdateNodes::DOWN);
  EXPECT_EQ(all().at(0).nodes(), "n3");
  EXPECT_EQ(all().at(1).nodes(), "n2");
}

TEST_F(Reservations, ARunningJobIsInTheWayUnlessItIsIgnored) {
  sim.submit("-w n1 -t 120");
  EXPECT_THAT(create("Res=a Duration=60 Nodes=n[1-2]", kHour), HasSubstr("job 1 may still be running on n1"));
  EXPECT_EQ(create("Res=a Duration=60 Nodes=n[1-2] Flags=IGNORE_JOBS", kHour), "accepted");
}

TEST_F(Reservations, TwoCannotHoldOneThingAtAnyOfTheirTimes) {
  EXPECT_EQ(create("Res=a Duration=10 Nodes=n1 Licenses=matlab:2 Flags=HOURLY"), "accepted");
  EXPECT_THAT(create("Res=b Duration=10 Nodes=n1", 500 * kHour + Minutes{5}), HasSubstr("'a' has n1"));
  EXPECT_THAT(create("Res=b Duration=10 Licenses=matlab:2 Flags=ANY_NODES", kHour), StartsWith("Invalid license"));
  EXPECT_EQ(create("Res=b Duration=50 Nodes=n1 Licenses=matlab:3 Flags=HOURLY", Minutes{10}), "accepted");
  EXPECT_THAT(update("Res=b Duration+=1"), StartsWith("Requested reservation overlaps"));
  EXPECT_EQ(create("Duration=10 Nodes=ALL Flags=MAINT"), "accepted");
  EXPECT_EQ(all().at(2).name(), "ann_3");
  EXPECT_THAT(flags_of(all().at(2)), ElementsAre("MAINT", "SPEC_NODES", "ALL_NODES"));
}

TEST_F(Reservations, ListsAdmitOrBar) {
  EXPECT_EQ(create("Res=a Duration=60 Nodes=n1 Accounts-=Lab,x", {}, "-bob"), "accepted");
  EXPECT_EQ(update("Res=a Accounts+=x"), "accepted");
  EXPECT_EQ(format_names(all().at(0).accounts()), "-lab");
  EXPECT_THAT(refusal(sim.try_submit("--reservation=a", kBob)), StartsWith("Access denied"));
  EXPECT_THAT(refusal(sim.try_submit("--reservation=a -A lab", kAnn)), StartsWith("Access denied"));
  EXPECT_EQ(sim.show(sim.submit("--reservation=a", kAnn)), "RUNNING n1");
  EXPECT_THAT(update("Res=a Accounts=lab,-x"), HasSubstr("list either"));
  EXPECT_THAT(update("Res=a Accounts= Users="), HasSubstr("lacks users"));
}

TEST_F(Reservations, AtItsEndWaitingJobsAreHeldAndRunningOnesGetTheOverrun) {
  EXPECT_EQ(create("Res=a Duration=10 Nodes=n1"), "accepted");
  const auto running = sim.submit("--reservation=a -c2");
  const auto waiting = sim.submit("--reservation=a -c2");
  sim.pass(Minutes{11});
  sim.restart_controller();
  EXPECT_EQ(sim.show(running), "RUNNING n1");
  EXPECT_EQ(sim.show(waiting), "PENDING ReservationDeleted");
  sim.pass(Minutes{4});
  EXPECT_EQ(sim.record(running).state(), pb::JOB_TIMEOUT);
  EXPECT_THAT(all(), IsEmpty());
  EXPECT_TRUE(sim.act(pb::ActOnJobs::RELEASE, "2", kAnn));
  EXPECT_EQ(sim.show(waiting), "RUNNING n1");
}

TEST_F(Reservations, OneThatRepeatsComesAgainForItsJobs) {
  EXPECT_EQ(create("Res=a Duration=10 Nodes=n1 Flags=HOURLY"), "accepted");
  const std::int64_t first = all().at(0).start_time();
  sim.pass(Minutes{20});
  const auto job = sim.submit("--reservation=a -t 5");
  EXPECT_EQ(update("Res=a Skip"), "accepted");
  EXPECT_EQ(all().at(0).start_time(), first + 7200);
  sim.pass(Minutes{99});
  EXPECT_EQ(sim.show(job), "PENDING Reservation");
  sim.pass(Minutes{1});
  EXPECT_EQ(sim.show(job), "RUNNING n1");
}

TEST_F(Reservations, OneThatNobodyUsesIsPurged) {
  EXPECT_EQ(create("Res=a Duration=600 Nodes=n1 Flags=PURGE_COMP=3"), "accepted");
  const auto job = sim.submit("--reservation=a");
  sim.pass(Minutes{10});
  sim.exit_script(job);
  sim.pass(Minutes{2});
  EXPECT_EQ(all().size(), 1U);
  sim.pass(Minutes{2});
  EXPECT_THAT(all(), IsEmpty());
}

TEST_F(Reservations, WhatSpurLacksIsRefusedByName) {
  EXPECT_THAT(create("Duration=1 Nodes=n1 Flags=magnetic"), HasSubstr("MAGNETIC is not supported"));
  EXPECT_THAT(create("Duration=1 CoreCnt=4"), HasSubstr("CoreCnt is not supported"));
  EXPECT_THAT(create("Duration=1 TRES=gres/gpu=1"), HasSubstr("gres/gpu is not supported"));
}

TEST(Occurrences, FollowTheCalendar) {
  const auto days_of = [](pb::Reservation::Repeat repeat) {
    const Time friday = must(parse_date("2030-03-29T09:00", {}, Tense::kFuture));
    pb::Reservation reservation;
    reservation.set_start_time(to_epoch(friday));
    reservation.set_end_time(to_epoch(friday + kHour));
    reservation.set_repeat(repeat);
    std::vector<std::string> days;
    for (const auto& [start, end] : occurrences(reservation, friday + 110 * kHour))
      days.push_back(format_date(start, "%u@%H"));
    return join(days, " ");
  };
  EXPECT_EQ(days_of(pb::Reservation::DAILY), "5@09 6@09 7@09 1@09 2@09");
  EXPECT_EQ(days_of(pb::Reservation::WEEKDAY), "5@09 1@09 2@09");
  EXPECT_EQ(days_of(pb::Reservation::WEEKEND), "5@09 6@09 7@09");
  EXPECT_EQ(days_of(pb::Reservation::WEEKLY), "5@09");
}

}  // namespace
}  // namespace spur::test
