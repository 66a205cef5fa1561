// A change or an event reviews only the jobs that it can affect. A controller that also reviews all its jobs after
// every step, as reconfiguring makes it do, must come to the same queue.
#include <gmock/gmock.h>

#include <random>

#include "syntax/hostlist.hpp"
#include "syntax/job_ids.hpp"
#include "unit/cluster/sim.hpp"

namespace spur::test {
namespace {

// The features are those of n3.
std::string refresh_site(std::string_view features) {
  return fmt::format(
      "AccountingStorageEnforce=limits,qos\nSlurmdTimeout=0\nMinJobAge=0\nLicenses=matlab:2\n"
      "ReconfigFlags=KeepPartInfo\nNodeName=DEFAULT CPUs=4 RealMemory=4000\nNodeName=n[1-2]\nNodeName=n3 Features={}\n"
      "PartitionName=side Nodes=n[2-3]\n",
      features);
}

// A job that several limits bar shows the one that was found first, which depends on when they were looked at.
std::string queue_of(Sim& sim) {
  std::vector<std::string> rows;
  for (const pb::JobInfo& job : sim.queue()) {
    const bool is_barred =
        job.reason().starts_with("Assoc") || job.reason().starts_with("QOS") || job.reason() == "Licenses";
    rows.push_back(fmt::format("{} {} {} {}", format_job_id(job.record()), state_name(job.record().state()),
                               is_barred ? "Limit" : job.reason(), fold_hosts(job.record().nodes())));
  }
  return join(rows, ", ");
}

// The pretend nodes keep no time limits.
void pass_a_minute(Sim& sim) {
  for (const pb::JobInfo& job : sim.queue()) {
    if (job.record().state() == pb::JOB_RUNNING && job.record().end_time() <= to_epoch(sim.now() + Minutes{1}))
      sim.exit_script(format_job_id(job.record()));
  }
  sim.pass(Minutes{1});
}

class Refresh : public ::testing::TestWithParam<unsigned> {
 protected:
  using Step = std::function<void(Sim&)>;

  std::string any_of(std::initializer_list<const char*> words) { return std::data(words)[random() % words.size()]; }

  std::string any_job(bool running) {
    std::vector<std::string> ids;
    for (const pb::JobInfo& job : kept.queue()) {
      const pb::JobRecord& record = job.record();
      if (running && record.state() != pb::JOB_RUNNING) continue;
      const pb::ArrayPlace& array = record.array();
      ids.push_back(array.has_task() ? fmt::format("{}_{}", array.job(), array.task()) : std::to_string(record.id()));
    }
    return ids.empty() ? "" : ids[random() % ids.size()];
  }

  Step submission() {
    std::string options = any_of({"-c1", "-c2", "-c4"}) + any_of({" -t 5", " -t 30"}) + any_of({" -J a", " -J b"}) +
                          any_of({"", "", "", " --array=1-4", " --array=1-5%2", " -L matlab", " --reservation=r",
                                  " --qos=extra", " --mem=500", " -C red", " -C blue", " -p side", " -N2 -p side"});
    const std::string other = any_job(false);
    if (random() % 2 == 0 && !other.empty()) {
      const std::string kind = any_of({"after", "afterok", "afternotok", "afterany", "aftercorr", "singleton"});
      options += " -d " + (kind == "singleton" ? kind : kind + ':' + other);
    }
    return [options, user = static_cast<uid_t>(kAnn + random() % 3)](Sim& sim) { (void)sim.try_submit(options, user); };
  }

  Step account_change() {
    const std::string whose = any_of({"account lab", "account science", "user ann", "user cat"});
    std::string line = "modify " + whose + " set " +
                       any_of({"GrpTRES=cpu=4", "GrpTRES=cpu=-1", "MaxJobs=1", "MaxJobs=-1", "MaxWall=10", "MaxWall=-1",
                               "MaxTRES=mem=1000", "MaxTRES=mem=-1", "qos=normal", "qos=normal,extra",
                               "GrpSubmitJobs=9", "GrpSubmitJobs=-1"});
    if (random() % 5 == 0) line = "modify account other set parent=" + any_of({"root", "science", "lab"});
    if (random() % 4 == 0) {
      line =
          "modify qos " + any_of({"normal", "extra"}) + " set " +
          any_of({"MaxJobsPerUser=1", "MaxJobsPerUser=-1", "GrpTRES=cpu=6", "GrpTRES=cpu=-1", "MaxSubmitJobsPerUser=4",
                  "MaxSubmitJobsPerUser=-1", "Flags=PartitionTimeLimit", "Flags=RequiresReservation", "Flags=NoDecay"});
    }
    return [line](Sim& sim) { sim.sacctmgr(line); };
  }

  Step partition_change() {
    const std::string setting =
        any_of({"MaxTime=10", "MaxTime=60", "State=DOWN", "State=UP", "State=UP", "Nodes=n1", "Nodes=n[2-3]",
                "QOS=extra", "QOS=normal", "PriorityTier=2", "AllowAccounts=lab", "AllowAccounts=ALL"});
    pb::Request request;
    request.mutable_update_partition()->set_name(any_of({"main", "side"}));
    request.mutable_update_partition()->set_edit(pb::EDIT_UPDATE);
    pb::Setting& change = *request.mutable_update_partition()->add_settings();
    change.set_key(std::string(split(setting, '=')[0]));
    change.set_value(std::string(split(setting, '=')[1]));
    return [request](Sim& sim) { must(sim.call(request)); };
  }

  Step feature_change() {
    pb::Request request;
    request.mutable_update_nodes()->set_nodes("n3");
    request.mutable_update_nodes()->set_edit(pb::EDIT_UPDATE);
    request.mutable_update_nodes()->set_features(features = any_of({"red", "blue", "red,blue"}));
    return [request](Sim& sim) { must(sim.call(request)); };
  }

  Step reservation_change() {
    pb::Request request;
    pb::ChangeReservation& change = *request.mutable_change_reservation();
    change.set_name("r");
    change.set_edit(std::array{pb::EDIT_CREATE, pb::EDIT_CREATE, pb::EDIT_UPDATE, pb::EDIT_DELETE}.at(random() % 4));
    if (change.edit() == pb::EDIT_CREATE) change.set_start_time(to_epoch(kept.now() + Minutes{random() % 10}));
    change.set_minutes(20);
    change.add_users()->set_list("ann,bob");
    change.add_nodes()->set_list(any_of({"n1", "n[2-3]"}));
    if (random() % 3 == 0) change.add_flags()->set_list("FLEX");
    if (random() % 3 == 0) change.set_licenses("matlab:1");
    return [request](Sim& sim) { (void)sim.call(request); };
  }

  Step next_step() {
    if (random() % 6 == 0) return random() % 3 == 0 ? feature_change() : partition_change();
    const auto kind = random() % 12;
    if (kind < 4) return submission();
    if (kind < 6) return account_change();
    if (kind < 7) return reservation_change();
    const std::string job = any_job(kind > 8);
    if (kind < 8 || job.empty()) return pass_a_minute;
    if (kind > 8) return [job, code = random() % 4 == 0 ? 1U : 0U](Sim& sim) { sim.exit_script(job, code); };
    const auto action = random() % 2 == 0 ? pb::ActOnJobs::CANCEL : pb::ActOnJobs::REQUEUE;
    return [job, action](Sim& sim) { (void)sim.act(action, job); };
  }

  std::mt19937 random{GetParam()};
  std::string features = "red";
  Sim kept{refresh_site(features)};
  Sim reviewed{refresh_site(features)};
};

TEST_P(Refresh, ComesToTheSameQueueAsAReviewOfEveryJob) {
  for (Sim* sim : {&kept, &reviewed}) {
    for (const char* line : {"add qos extra", "add account science", "add account lab,other parent=science",
                             "add user ann,bob account=lab qos=normal,extra", "add user cat account=other"})
      sim->sacctmgr(line);
    // Whether a job would run into a reservation is judged once a minute, so the steps come as a minute begins.
    sim->pass(std::chrono::ceil<Minutes>(sim->now()) - sim->now());
  }
  for (int count = 0; count < 150; ++count) {
    const Step step = next_step();
    step(kept);
    step(reviewed);
    must(reviewed.reconfigure(refresh_site(features)));
    ASSERT_EQ(queue_of(kept), queue_of(reviewed)) << "after step " << count;
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, Refresh, ::testing::Range(0U, 16U));

}  // namespace
}  // namespace spur::test
