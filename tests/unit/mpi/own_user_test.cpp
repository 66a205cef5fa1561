#include "mpi/own_user.hpp"

#include <gtest/gtest.h>
#include <sys/fsuid.h>

#include "support/sockets.hpp"

namespace spur::mpi {
namespace {

class OwnUserPortTest : public testing::Test {
 protected:
  UniqueFd listen() {
    UniqueFd listener(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    socklen_t size = sizeof address;
    EXPECT_EQ(::bind(listener.get(), generic(), size), 0);
    EXPECT_EQ(::listen(listener.get(), 8), 0);
    EXPECT_EQ(::getsockname(listener.get(), generic(), &size), 0);
    return listener;
  }
  UniqueFd dial() {
    UniqueFd socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    EXPECT_EQ(::connect(socket.get(), generic(), sizeof address), 0);
    return socket;
  }
  sockaddr* generic() { return reinterpret_cast<sockaddr*>(&address); }

  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  Loop loop;
  int admitted = 0;
  OwnUserPort port{loop, listen(), [this](UniqueFd /*socket*/) { ++admitted; }};
};

TEST_F(OwnUserPortTest, AdmitsItsOwnUser) {
  const UniqueFd socket = dial();
  EXPECT_TRUE(test::run_until(loop, [&] { return admitted == 1; }));
}

TEST_F(OwnUserPortTest, ClosesOnAnotherUser) {
  if (::geteuid() != 0) GTEST_SKIP() << "making a socket as another user needs root";
  ::setfsuid(65534);
  const UniqueFd socket = dial();
  ::setfsuid(0);
  char byte = 0;
  ASSERT_TRUE(test::run_until(loop, [&] { return ::recv(socket.get(), &byte, 1, MSG_DONTWAIT) == 0; }));
  EXPECT_EQ(admitted, 0);
}

}  // namespace
}  // namespace spur::mpi
