#include "controller/membership/keyring.hpp"

#include "base/file.hpp"
#include "config/key_file.hpp"
#include "support/outcome.hpp"
#include "support/scratch_folder.hpp"

namespace spur {
namespace {

class KeyringTest : public testing::Test {
 protected:
  // Its name.
  std::string token_for(std::uint32_t machines, std::uint32_t minutes) {
    pb::MakeToken request;
    request.set_machines(machines);
    request.set_minutes(minutes);
    return keyring.make_token(request, now).value_or("").substr(0, 8);
  }

  Keyring reloaded() const {
    Keyring other(folder.path());
    EXPECT_EQ(test::refusal(other.load()), "accepted");
    return other;
  }

  test::ScratchFolder folder;
  Keyring keyring{folder.path()};
  Time now = from_epoch(1'000'000);
};

TEST_F(KeyringTest, TheFirstTokenMakesTheKeyAndLaterOnesKeepIt) {
  EXPECT_FALSE(reloaded().has_key());
  EXPECT_EQ(keyring.find(""), std::nullopt);
  token_for(1, 15);
  const pb::Key key = keyring.key();
  token_for(1, 15);
  EXPECT_EQ(key.secret().size(), 32);
  EXPECT_EQ(reloaded().find(key.name()), key.secret());
}

TEST_F(KeyringTest, ATokenEndsWithItsTimeOrItsMachinesAndARestartDoesNotReviveIt) {
  const std::string token = token_for(2, 15);
  EXPECT_THAT(test::refusal(keyring.use_token(token, "late", now + Minutes{15})), testing::HasSubstr("expired"));
  EXPECT_TRUE(keyring.use_token(token, "first", now + Minutes{14}));
  EXPECT_TRUE(keyring.use_token(token, "second", now));
  EXPECT_THAT(test::refusal(reloaded().use_token(token, "third", now)), testing::HasSubstr("used, by second"));
}

TEST_F(KeyringTest, ANewKeyVoidsTheOldOneAndAllTokens) {
  const std::string token = token_for(1, 15);
  const std::string old = keyring.key().name();
  ASSERT_TRUE(keyring.replace_key(Keyring::new_key()));
  EXPECT_EQ(reloaded().find(token), std::nullopt);
  EXPECT_EQ(reloaded().find(old), std::nullopt);
  EXPECT_THAT(keyring.why_not(old), testing::HasSubstr("replaced"));
}

TEST_F(KeyringTest, ATokenForNobodyOrForEverIsRefused) {
  EXPECT_EQ(token_for(0, 15), "");
  EXPECT_EQ(token_for(1, 1'000'000), "");
  EXPECT_FALSE(keyring.has_key());
}

TEST_F(KeyringTest, AnEmptyOrDamagedFileIsNotTakenForAKey) {
  for (const std::string_view bytes : {"", "a key of my own\n"}) {
    ASSERT_TRUE(write_file(folder.path() / kControllerKeyFile, bytes, 0600));
    EXPECT_THAT(test::refusal(keyring.load()), testing::HasSubstr("is damaged"));
  }
}

}  // namespace
}  // namespace spur
