#include "supervisor/step/delivery.hpp"

#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <filesystem>

#include "base/file.hpp"
#include "base/replace_file.hpp"

namespace spur::supervisor {
namespace {

timespec to_timespec(std::int64_t nanoseconds) {
  constexpr std::int64_t kPerSecond = 1'000'000'000;
  const std::int64_t fraction = (nanoseconds % kPerSecond + kPerSecond) % kPerSecond;
  return {(nanoseconds - fraction) / kPerSecond, fraction};
}

Status fill_from_input(int file, const pb::Delivery& delivery) {
  std::array<char, 64U << 10U> buffer;
  std::uint64_t size = 0;
  for (ssize_t count = 0; (count = TEMP_FAILURE_RETRY(::read(STDIN_FILENO, buffer.data(), buffer.size()))) > 0;) {
    SPUR_CHECK(write_all(file, {buffer.data(), static_cast<std::size_t>(count)}));
    size += count;
  }
  if (size != delivery.size()) return fail("got {} bytes in place of {}", size, delivery.size());
  if (::fchmod(file, delivery.mode()) != 0) return fail_errno("chmod");
  const std::array times{to_timespec(delivery.access_time_ns()), to_timespec(delivery.modification_time_ns())};
  if (delivery.has_modification_time_ns() && ::futimens(file, times.data()) != 0) return fail_errno("utimens");
  return {};
}

Status deliver(const pb::Delivery& delivery, const std::string& path) {
  if (!delivery.replace() && ::access(path.c_str(), F_OK) == 0)
    return fail("{}: File exists; --force replaces it", path);
  return replace_file(path, Durability::kCached, [&](int file) -> Status {
    if (const Status filled = fill_from_input(file, delivery); !filled) return fail_in(path, filled.error());
    return {};
  });
}

}  // namespace

int receive_file(const pb::Delivery& delivery, const std::string& path, std::string_view node) {
  const Status done = deliver(delivery, path);
  if (!done) (void)write_all(STDERR_FILENO, fmt::format("sbcast: error: {}: {}\n", node, done.error().message));
  return done ? 0 : 1;
}

}  // namespace spur::supervisor
