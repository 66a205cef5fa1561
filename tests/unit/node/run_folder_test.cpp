#include "node/run_folder.hpp"

#include <gtest/gtest.h>

#include "support/scratch_folder.hpp"

namespace spur {
namespace {

namespace fs = std::filesystem;

class RunFolderTest : public testing::Test {
 protected:
  static pb::Claim claim_by(const std::string& supervisor) {
    pb::Claim claim;
    claim.set_supervisor(supervisor);
    claim.mutable_report()->mutable_run()->set_job(7);
    return claim;
  }

  void end_step(std::uint32_t step) {
    pb::Claim more;
    more.mutable_report()->add_steps()->set_step(step);
    ASSERT_TRUE(folder.append(more));
  }

  test::ScratchFolder spool;
  RunFolder folder{spool / "7.0"};
};

TEST_F(RunFolderTest, ARunCanBeClaimedOnlyOnce) {
  ASSERT_TRUE(folder.claim(claim_by("first")));
  EXPECT_FALSE(folder.claim(claim_by("second")));
  EXPECT_EQ(folder.read()->supervisor(), "first");
}

TEST_F(RunFolderTest, TheRecordAddsUp) {
  ASSERT_TRUE(folder.claim(claim_by("a")));
  end_step(0);
  end_step(1);
  const pb::Claim record = folder.read().value();
  EXPECT_EQ(record.report().run().job(), 7);
  EXPECT_EQ(record.report().steps_size(), 2);
  EXPECT_FALSE(record.begun());
}

TEST_F(RunFolderTest, ATornRecordNeverSaysThatTheRunDidNotBegin) {
  ASSERT_TRUE(folder.claim(claim_by("a")));
  end_step(5);
  const fs::path record = spool / "7.0/record";
  fs::resize_file(record, fs::file_size(record) - 1);
  EXPECT_TRUE(folder.read().value().begun());
}

TEST_F(RunFolderTest, AFolderWithoutARecordIsNoClaim) {
  fs::create_directory(folder.path());
  EXPECT_FALSE(folder.read());
}

TEST_F(RunFolderTest, KeysArePrivateAndCanBeVoided) {
  ASSERT_TRUE(folder.claim(claim_by("a")));
  ASSERT_TRUE(folder.save_key(StepId{3}, "secret"));
  EXPECT_EQ(folder.key(StepId{3}), "secret");
  EXPECT_EQ(folder.key(StepId{4}), std::nullopt);
  EXPECT_EQ(fs::status(spool / "7.0/key.3").permissions(), fs::perms::owner_read | fs::perms::owner_write);
  folder.void_key(StepId{3});
  EXPECT_EQ(folder.key(StepId{3}), std::nullopt);
}

TEST_F(RunFolderTest, RemovalLeavesNothing) {
  ASSERT_TRUE(folder.claim(claim_by("a")));
  ASSERT_TRUE(folder.save_key(StepId{0}, "secret"));
  folder.remove();
  EXPECT_TRUE(fs::is_empty(spool.path()));
}

}  // namespace
}  // namespace spur
