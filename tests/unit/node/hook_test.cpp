#include "node/hook.hpp"

#include <gmock/gmock.h>

#include "base/file.hpp"
#include "base/process_stat.hpp"
#include "base/text.hpp"
#include "node/kernel_files.hpp"
#include "support/outcome.hpp"
#include "support/scratch_folder.hpp"
#include "support/sockets.hpp"

namespace spur {
namespace {

class HookTest : public testing::Test {
 protected:
  std::string program(const std::string& name, const std::string& commands) const {
    EXPECT_TRUE(write_file(folder / name, fmt::format("#!/bin/sh\ncd ${{0%/*}}\n{}\n", commands), 0700));
    return folder / name;
  }
  std::string run(Hook::Plan plan) {
    std::string outcome;
    const Hook hook(loop, std::move(plan), [&](const Status& status) { outcome = test::refusal(status); });
    EXPECT_TRUE(test::run_until(loop, [&] { return !outcome.empty(); }));
    return outcome;
  }

  test::ScratchFolder folder;
  Loop loop;
};

TEST_F(HookTest, ProgramsRunInOrderUntilOneFails) {
  EXPECT_THAT(run({.programs = {program("a", "echo a $ONLY $HOME >>log"),
                                program("b", "echo b >>log; echo fine; echo no scratch disk >&2; exit 3"),
                                program("c", "echo c >>log")},
                   .environment = {"ONLY=this"}}),
              testing::EndsWith("/b exited with code 3: no scratch disk"));
  EXPECT_EQ(read_kernel_file(folder / "log"), "a this\nb\n");
}

TEST_F(HookTest, OneThatIsMissingOrTooSlowFails) {
  EXPECT_THAT(run({.programs = {folder / "absent"}}), testing::EndsWith("absent: No such file or directory"));
  EXPECT_THAT(run({.programs = {program("slow", "sleep 600")}, .timeout = Seconds{1}}),
              testing::EndsWith("/slow was killed after 1 s"));
}

TEST_F(HookTest, WhatItLeavesInTheBackgroundIsKilled) {
  EXPECT_EQ(run({.programs = {program("a", "sleep 600 & echo $! >pid")}}), "accepted");
  const pid_t pid = to_integer<pid_t>(trim(read_kernel_file(folder / "pid"))).value();
  EXPECT_TRUE(test::run_until(loop, [&] { return stat_of(pid).value_or(ProcessStat{.ended = true}).ended; }));
}

}  // namespace
}  // namespace spur
