// The least that a command can do: it starts, sends one letter to a daemon, and prints the answer.
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <string_view>

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  sockaddr_un address{.sun_family = AF_UNIX};
  std::string_view(argv[1]).copy(address.sun_path, sizeof address.sun_path - 1);
  const int daemon = ::socket(AF_UNIX, SOCK_STREAM, 0);
  char answer = 0;
  const bool is_done = ::connect(daemon, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 &&
                       ::write(daemon, argv[2], 1) == 1 && ::read(daemon, &answer, 1) == 1 &&
                       ::write(STDOUT_FILENO, &answer, 1) == 1;
  return is_done ? 0 : 1;
}
