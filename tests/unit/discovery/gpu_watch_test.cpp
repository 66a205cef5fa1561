#include "agent/discovery/gpu_watch.hpp"

#include "agent/discovery/known_gpus.hpp"
#include "base/replace.hpp"
#include "machine_files.hpp"

namespace spur::test {
namespace {

class VanishingGpus : public MachineFiles {
 protected:
  VanishingGpus() {
    for (const char* name : {"dev/dri/a", "dev/dri/b", "dev/c"}) {
      put(name);
      pb::Gpu& gpu = *hardware.add_gpus();
      gpu.set_file(root / name);
      gpu.set_vendor(pb::Gpu::AMD);
    }
  }

  std::string restart_agent() {
    watch_.emplace(loop_, root.path(), [this](const pb::GpuFaults& faults) {
      std::vector<std::string> words;
      for (const pb::GpuFault& fault : faults.faults()) {
        words.push_back(fmt::format("{}: {}", fault.index(), replace_all(fault.cause(), root.path().string(), "")));
      }
      news_ = join(words, ", ");
      loop_.stop();
    });
    return welcome();
  }

  std::string welcome() {
    watch_->watch(hardware);
    return next_news();
  }

  std::string next_news() {
    Timer patience(loop_);
    patience.after(Seconds{60}, [this] { loop_.stop(); });
    loop_.run();
    return std::exchange(news_, "nothing was heard");
  }

  // What a survey gives when it finds only these.
  pb::Hardware surveyed(const std::string& boot, const std::vector<int>& found) const {
    pb::Hardware measured;
    for (const int index : found) *measured.add_gpus() = hardware.gpus(index);
    agent::keep_gpus_in_place(root.path(), boot, measured);
    return measured;
  }

  pb::Hardware hardware;

 private:
  Loop loop_;
  std::optional<agent::GpuWatch> watch_;
  std::string news_ = "nothing was heard";
};

TEST_F(VanishingGpus, AreReportedWhenTheyGoAndWhenTheyReturn) {
  EXPECT_EQ(restart_agent(), "");
  std::filesystem::remove_all(root / "dev/dri");
  EXPECT_EQ(next_news(), "0: /dev/dri/a is gone, 1: /dev/dri/b is gone");
  put("dev/dri/b");
  EXPECT_EQ(next_news(), "0: /dev/dri/a is gone");
  EXPECT_EQ(welcome(), "0: /dev/dri/a is gone");
  put("dev/dri/a");
  EXPECT_EQ(next_news(), "");
}

TEST_F(VanishingGpus, AreRememberedOverARestartUnlikeThoseThatNeverWere) {
  hardware.add_gpus()->set_file(root / "dev/none/d");
  hardware.add_gpus();
  EXPECT_EQ(restart_agent(), "");
  std::filesystem::remove(root / "dev/c");
  EXPECT_EQ(restart_agent(), "2: /dev/c is gone");

  const Site site = accepted(parse_site("", fmt::format("Name=gpu File={},{}", root / "dev/none/d", root / "dev/c")));
  agent::take_gres_lines(site, "n", root.path(), survey);
  EXPECT_THAT(survey.gres(0).files(), testing::ElementsAre(root / "dev/c"));
}

TEST_F(VanishingGpus, KeepTheirPlacesUntilTheNextBoot) {
  EXPECT_FALSE(surveyed("first", {0, 1, 2}).ordinals_unsure());
  EXPECT_EQ(surveyed("first", {0, 2}).gpus(2).file(), root / "dev/c");
  EXPECT_TRUE(surveyed("first", {0, 2}).ordinals_unsure());
  EXPECT_FALSE(surveyed("first", {0, 1, 2}).gpus(1).lost());
  EXPECT_EQ(surveyed("second", {0, 2}).gpus_size(), 2);
  EXPECT_EQ(surveyed("second", {0, 1, 2}).gpus(1).file(), root / "dev/c");
  EXPECT_EQ(surveyed("third", {0}).gpus_size(), 1);
  EXPECT_EQ(surveyed("third", {1}).gpus_size(), 1);
}

TEST_F(VanishingGpus, OneThatOnlyTheDriverHasLostIsAFaultButASilentDriverIsNone) {
  surveyed("first", {0, 1, 2});
  hardware = surveyed("first", {});
  EXPECT_EQ(restart_agent(), "");
  hardware = surveyed("first", {0, 2});
  EXPECT_EQ(restart_agent(), "1: the driver no longer knows /dev/dri/b");
}

}  // namespace
}  // namespace spur::test
