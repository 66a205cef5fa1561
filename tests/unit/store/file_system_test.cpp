#include "store/sqlite/file_system.hpp"

#include <gmock/gmock.h>

#include "base/file.hpp"
#include "support/outcome.hpp"
#include "support/scratch_folder.hpp"

namespace spur::test {
namespace {

TEST(FileSystem, AMountThatKeepsLocksFromItsServerIsRefused) {
  const ScratchFolder folder;
  const std::string real = std::filesystem::canonical(folder.path());
  const auto judge = [&](const std::string& table) {
    EXPECT_TRUE(write_file(folder / "mounts", table, 0600));
    return refusal(sql::check_locks_are_shared(folder.path(), (folder / "mounts").c_str()));
  };
  EXPECT_THAT(judge(fmt::format("s:/a {} nfs rw,nolock 0 0\nd / ext4 rw 0 0\n", real)),
              testing::HasSubstr("mounted with nolock"));
  EXPECT_THAT(judge("s:/a / lustre rw,localflock 0 0\n"), testing::HasSubstr("StateDatabase"));
  EXPECT_EQ(judge(fmt::format("s:/a / nfs nolock 0 0\ns:/b {} nfs4 rw,local_lock=none 0 0\n", real)), "accepted");
  EXPECT_EQ(judge(fmt::format("s:/a {}-other nfs nolock 0 0\n", real)), "accepted");
}

}  // namespace
}  // namespace spur::test
