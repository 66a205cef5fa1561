// What arrives on a socket.
#include "mpi/pmi_server.hpp"
#include "net/connection.hpp"
#include "net/greeting.hpp"
#include "support/sockets.hpp"
#include "targets.hpp"

namespace spur::fuzz {
namespace {

// The input arrives in two parts. The frames that are delivered must be just the bytes that it begins with.
bool read_frames(std::string_view input) {
  static Loop loop;
  auto ends = test::socket_pair();
  const std::unique_ptr<net::Connection> connection = net::plain_connection(loop, std::move(ends.first));
  std::string_view rest = input;
  bool closed = false;
  connection->start({.on_frame =
                         [&](std::string_view frame) {
                           SPUR_ASSERT(rest.substr(4).starts_with(frame));
                           rest.remove_prefix(4 + frame.size());
                         },
                     .on_close = [&](net::Closure /*closure*/) { closed = true; }});
  const auto turn = [] {
    loop.post([] { loop.stop(); });
    loop.run();
  };
  for (const std::string_view part : {input.substr(0, input.size() / 3), input.substr(input.size() / 3)}) {
    ::send(ends.second.get(), part.data(), part.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    turn();
  }
  ends.second.reset();
  while (!closed) turn();
  return rest.empty();
}

// From the only rank of a step, which may change to PMI-2 on the way.
bool read_pmi(std::string_view input) {
  pb::MpiWorld layout;
  layout.add_nodes()->add_ranks(0);
  mpi::World world("w", layout, 0, [](const pb::MpiMessage& /*message*/) {});
  mpi::PmiServer server(world);
  const auto client = std::make_shared<mpi::PmiClient>(mpi::PmiClient{[](std::string_view /*reply*/) {}});
  return is_accepted(server.receive(client, input.substr(0, input.size() / 3))) &&
         is_accepted(server.receive(client, input.substr(input.size() / 3)));
}

std::string pmi2(std::string_view command) { return fmt::format("{:<6}{}", command.size(), command); }

}  // namespace

std::vector<Target> wire_targets() {
  using namespace std::string_literals;
  return {
      {"frames", read_frames, {"\0\0\0\3abc\0\0\0\0\0\0\0\1z"s}},
      {"greeting", reads<net::parse_greeting>, {net::greeting_frame(net::Role::kAgent, "credential")}},
      {"pmi",
       read_pmi,
       {"cmd=initack pmiid=0\ncmd=init pmi_version=1 pmi_subversion=1\ncmd=put kvsname=w key=a value=b\n"
        "cmd=barrier_in\ncmd=get kvsname=w key=a\ncmd=finalize\n",
        "cmd=initack pmiid=0\ncmd=init pmi_version=2 pmi_subversion=0\n" + pmi2("cmd=fullinit;pmirank=0;") +
            pmi2("cmd=kvs-put;key=a;value=b;;c;") + pmi2("cmd=info-getnodeattr;key=k;wait=TRUE;") +
            pmi2("cmd=info-putnodeattr;key=k;value=v;") + pmi2("cmd=kvs-fence;")}},
  };
}

}  // namespace spur::fuzz
