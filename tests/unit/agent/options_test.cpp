#include "agent/options.hpp"

#include <gtest/gtest.h>

#include "agent/controller_link.hpp"
#include "config/site_files.hpp"

namespace spur::agent {
namespace {

Setup setup_for(const std::vector<std::string>& words, const std::string& host) {
  const Site site = parse_site(
                        "ClusterName=x\nSlurmctldHost=head(10.0.0.1)\nSlurmdSpoolDir=/spool/%n\nSlurmdLogFile=/log/%h\n"
                        "NodeName=a\nNodeName=b NodeHostname=beta.example.org Port=7000\n")
                        .value();
  return settle(parse_command_line(words).value(), site, host).value();
}

TEST(AgentOptions, ControllerAddressesInEveryForm) {
  const std::pair<const char*, const char*> rows[] = {{"http://localhost:6817", "localhost 6817"},
                                                      {"HTTP://head:1/", "head 1"},
                                                      {" head:7 ", "head 7"},
                                                      {"head", "head 0"},
                                                      {"[::1]:9", "::1 9"},
                                                      {"[fe80::1]", "fe80::1 0"}};
  for (const auto& [text, meaning] : rows) {
    const ControllerAddress address = parse_controller_address(text).value();
    EXPECT_EQ(fmt::format("{} {}", address.host, address.port.value_or(0)), meaning);
  }
  for (const char* text : {"", "http://", ":6817", "head:", "head:0", "head:65536", "head:x", "head/path", "::1",
                           "[\thead]", "he\nad", "[head%1]"}) {
    EXPECT_FALSE(parse_controller_address(text)) << text;
  }
}

TEST(AgentOptions, TheNodeIsFoundByItsHost) {
  const auto setup = setup_for({}, "beta");
  EXPECT_EQ(setup.name, "b");
  EXPECT_EQ(setup.port, 7000);
  EXPECT_EQ(setup.spool, "/spool/b/spurd-b");
  EXPECT_EQ(setup.log_file, "/log/beta");
  EXPECT_EQ(setup_for({}, "stranger").name, "stranger");
}

TEST(AgentOptions, TheCommandLineOverridesTheFile) {
  const auto setup = setup_for({"-D", "-Na", "--controller=other:1", "--spool-dir=/mine", "-L/%n.log"}, "beta");
  EXPECT_EQ(setup.name, "a");
  EXPECT_EQ(setup.port, 6818);
  EXPECT_EQ(setup.contact.host, "other");
  EXPECT_EQ(setup.contact.address, std::nullopt);
  EXPECT_EQ(setup.contact.controller_port, 1);
  EXPECT_EQ(setup.spool, "/mine/spurd-a");
  EXPECT_EQ(setup.log_file, "/a.log");
}

TEST(AgentOptions, AMachineThatHasJoinedIsWhatItJoinedAs) {
  pb::Membership membership;
  membership.set_host("10.0.0.9");
  membership.set_port(7001);
  membership.set_node("gpu1");
  membership.set_dynamic(true);
  const Site site = parse_site("SlurmctldHost=old\nSlurmdSpoolDir=/spool\n").value();
  const auto setup = settle({}, site, "host", membership).value();
  EXPECT_EQ(setup.name, "gpu1");
  EXPECT_EQ(setup.definition, "");
  EXPECT_EQ(setup.contact.host, "10.0.0.9");
  EXPECT_EQ(setup.contact.controller_port, 7001);
  EXPECT_TRUE(setup.contact.joined && !setup.contact.munge);
  EXPECT_TRUE(settle({.controller = ControllerAddress{"moved"}}, site, "host", membership)->contact.joined);
  EXPECT_FALSE(settle({.controller = ControllerAddress{"localhost"}}, site, "host", membership)->contact.joined);
}

TEST(AgentOptions, TheLogGoesWhereSomebodyWillSeeIt) {
  Site site;
  site.daemons.spool_dir = "/spool";
  EXPECT_EQ(settle({}, site, "a")->log_file, "/spool/spurd-a/spurd.log");
  EXPECT_EQ(settle({.foreground = true}, site, "a")->log_file, std::nullopt);
  site.daemons.agent_log = "/log";
  EXPECT_EQ(settle({.foreground = true}, site, "a")->log_file, "/log");
  EXPECT_EQ(settle({.foreground = true, .at_terminal = true}, site, "a")->log_file, std::nullopt);
}

TEST(AgentOptions, NonsenseIsRefused) {
  for (const std::string word : {"--log-level=loud", "--conf-server=", "--conf=Weight=1", "operand"}) {
    EXPECT_FALSE(parse_command_line({&word, 1})) << word;
  }
  EXPECT_FALSE(settle({.name = "../x"}, Site{}, "host"));
}

TEST(Cadence, ASilentLinkIsDroppedBeforeTheNodeIsDown) {
  for (const int timeout : {2, 10, 30, 300, 65533}) {
    const Cadence cadence = cadence_for(Seconds{timeout});
    EXPECT_LT(cadence.heartbeat * (cadence.most_unanswered + 1), Seconds{timeout});
  }
  const Cadence for_ever = cadence_for(Seconds{0});
  EXPECT_EQ(for_ever.heartbeat * for_ever.most_unanswered, Seconds{30});
}

}  // namespace
}  // namespace spur::agent
