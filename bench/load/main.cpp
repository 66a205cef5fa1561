// spur-load: puts a real controller and its store under the load of a large cluster. bench/run calls it.
#include <sys/resource.h>

#include <algorithm>

#include "pretend_users.hpp"
#include "trials.hpp"

namespace spur::load {
namespace {

int usage() {
  fmt::print(stderr,
             "Usage: spur-load [--database URI] TREE SCRATCH_FOLDER [TRIAL]...\n"
             "       spur-load submit COUNT    Queues held jobs in the controller on this machine\n\n");
  for (const Trial& trial : trials()) fmt::print(stderr, "  {:<14}{}\n", trial.name, trial.summary);
  return 2;
}

int submit_held_jobs(std::size_t count) {
  Stage stage;
  pb::Request request = plain_submission();
  request.mutable_submit()->mutable_components(0)->set_hold(true);
  PretendUsers(stage, Setup{}.port).send_many(count, [&] { return request; });
  return 0;
}

void allow_many_connections() {
  rlimit files{};
  ::getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &files);
}

int run(std::span<const std::string> words) {
  if (words.size() == 2 && words[0] == "submit") return submit_held_jobs(std::stoul(words[1]));
  Setup setup;
  if (words.size() > 2 && words[0] == "--database") {
    setup.database = words[1];
    words = words.subspan(2);
  }
  if (words.size() < 2) return usage();
  setup.tree = std::filesystem::absolute(words[0]);
  setup.folder = std::filesystem::absolute(words[1]) / "spur-load";

  std::vector<Trial> chosen;
  for (const std::string& name : words.subspan(2)) {
    const auto trial = std::find_if(trials().begin(), trials().end(), [&](const Trial& it) { return it.name == name; });
    if (trial == trials().end()) return usage();
    chosen.push_back(*trial);
  }
  if (chosen.empty()) chosen.assign(trials().begin(), trials().end());
  if (!setup.database.empty() && (chosen.size() != 1 || chosen.front().name != "throughput"))
    give_up("a database serves for one controller's life, so name the trial `throughput` alone");

  allow_many_connections();
  bool good = true;
  for (const Trial& trial : chosen) {
    fmt::print("{}: {}\n", trial.name, trial.summary);
    good &= trial.run(setup);
  }
  std::filesystem::remove_all(setup.folder);
  return good ? 0 : 1;
}

}  // namespace
}  // namespace spur::load

int main(int argc, char** argv) { return spur::load::run(std::vector<std::string>(argv + 1, argv + argc)); }
