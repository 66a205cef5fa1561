// What the linker puts in place of the clock, the log, the users and the sockets: see --wrap in CMakeLists.txt.
#include <pwd.h>
#include <sys/socket.h>
#include <sys/utsname.h>

#include "base/log.hpp"
#include "simulator/network.hpp"

using spur::sim::Network;
using spur::sim::World;

extern "C" {

int __real_close(int fd);

int __wrap_close(int fd) {
  if (fd < Network::kFirstDescriptor) return __real_close(fd);
  Network::current().close(fd);
  return 0;
}

ssize_t __wrap_send(int fd, const void* bytes, std::size_t size, int /*flags*/) {
  return Network::current().send(fd, {static_cast<const char*>(bytes), size});
}

ssize_t __wrap_recv(int fd, void* buffer, std::size_t size, int /*flags*/) {
  return Network::current().receive(fd, static_cast<char*>(buffer), size);
}

int __wrap_accept4(int fd, sockaddr* /*address*/, socklen_t* /*size*/, int /*flags*/) {
  return Network::current().accept(fd);
}

uid_t __wrap_geteuid() { return 0; }

int __wrap_uname(utsname* names) {
  *names = {};
  if (const auto* process = World::current().running())
    process->host.name.copy(names->nodename, sizeof names->nodename - 1);
  return 0;
}

// Users go by their numbers, whoever has them on this machine.
int __wrap_getpwuid_r(uid_t /*uid*/, passwd* /*entry*/, char* /*buffer*/, std::size_t /*size*/, passwd** found) {
  *found = nullptr;
  return 0;
}

// std::chrono::system_clock::now(), in nanoseconds.
std::int64_t __wrap__ZNSt6chrono3_V212system_clock3nowEv() {
  const World& world = World::current();
  const spur::Time now =
      world.now() + (world.running() == nullptr ? spur::Duration{} : world.running()->host.clock_offset);
  return std::chrono::nanoseconds(now.time_since_epoch()).count();
}

// std::chrono::steady_clock::now(). It never jumps, and no two machines count from the same moment.
std::int64_t __wrap__ZNSt6chrono3_V212steady_clock3nowEv() {
  const World& world = World::current();
  const std::chrono::hours head_start{world.running() == nullptr ? 0 : world.running()->host.name.back()};
  return std::chrono::nanoseconds(world.now().time_since_epoch() + head_start).count();
}

}  // extern "C"

void spur::log::write(Level /*level*/, fmt::string_view format, fmt::format_args args) {
  World::current().trace("{}", fmt::vformat(format, args));
}
