#include "controller/scripts/mailer.hpp"

#include <gmock/gmock.h>

#include "base/file.hpp"
#include "support/scratch_folder.hpp"
#include "support/sockets.hpp"

namespace spur {
namespace {

TEST(MailRecipients, GetTheDomainOnlyWhereTheyHaveNone) {
  EXPECT_EQ(mail_recipients("ann", ""), "ann");
  EXPECT_EQ(mail_recipients("ann, o'neil+jobs@example.org", "lab.test"), "ann@lab.test,o'neil+jobs@example.org");
}

TEST(MailRecipients, AreNeverOptionsFilesOrCommands) {
  for (const char* text :
       {"", ",", "-Xlog", "ann,-Xlog", "|sh", "/etc/passwd", "a/b", "+folder", "a b", "a\nb", "a;b"}) {
    EXPECT_FALSE(mail_recipients(text, "")) << text;
  }
}

TEST(Mailer, RunsTheProgramWithThreeArgumentsAndNoneOfOurEnvironment) {
  const test::ScratchFolder folder;
  const std::string script = R"(#!/bin/sh
printf '[%s]' "$@" "$SLURM_CLUSTER_NAME" "$CONTROLLERS_SECRET" >"$0.part"; mv "$0.part" "$0.said")";
  ASSERT_TRUE(write_file(folder / "mail", script, 0700));
  ::setenv("CONTROLLERS_SECRET", "leaked", 1);
  Loop loop;
  Mailer mailer(loop, {.daemons = {.mail_program = folder / "mail"}});
  mailer.send({.recipient = "ann", .subject = "$(id) one\nBcc: eve"});
  ASSERT_TRUE(test::run_until(loop, [&] { return std::filesystem::exists(folder / "mail.said"); }));
  EXPECT_EQ(read_file(folder / "mail.said", 1000), R"([-s][$(id) one\nBcc: eve][ann][spur][])");
}

}  // namespace
}  // namespace spur
