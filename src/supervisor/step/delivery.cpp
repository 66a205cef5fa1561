#include "supervisor/step/delivery.hpp"

#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <filesystem>

#include "base/file.hpp"

namespace spur::supervisor {
namespace {

timespec to_timespec(std::int64_t nanoseconds) {
  constexpr std::int64_t kPerSecond = 1'000'000'000;
  const std::int64_t fraction = (nanoseconds % kPerSecond + kPerSecond) % kPerSecond;
  return {(nanoseconds - fraction) / kPerSecond, fraction};
}

Status fill_from_input(const UniqueFd& file, const pb::Delivery& delivery) {
  std::array<char, 64U << 10U> buffer;
  std::uint64_t size = 0;
  for (ssize_t count = 0; (count = TEMP_FAILURE_RETRY(::read(STDIN_FILENO, buffer.data(), buffer.size()))) > 0;) {
    SPUR_CHECK(write_all(file.get(), {buffer.data(), static_cast<std::size_t>(count)}));
    size += count;
  }
  if (size != delivery.size()) return fail("got {} bytes in place of {}", size, delivery.size());
  if (::fchmod(file.get(), delivery.mode()) != 0) return fail_errno("chmod");
  const std::array times{to_timespec(delivery.access_time_ns()), to_timespec(delivery.modification_time_ns())};
  if (delivery.has_modification_time_ns() && ::futimens(file.get(), times.data()) != 0) return fail_errno("utimens");
  return {};
}

Status deliver(const pb::Delivery& delivery, const std::string& path) {
  if (!delivery.replace() && ::access(path.c_str(), F_OK) == 0) return fail("File exists; --force replaces it");
  std::string draft = std::filesystem::path(path).replace_filename(".sbcast.XXXXXX");
  UniqueFd file(::mkostemp(draft.data(), O_CLOEXEC));
  if (!file) return fail_errno("create");
  Status done = fill_from_input(file, delivery);
  if (done && ::close(file.release()) != 0) done = fail_errno("write");
  if (done && ::rename(draft.c_str(), path.c_str()) != 0) done = fail_errno("rename");
  if (!done) ::unlink(draft.c_str());
  return done;
}

}  // namespace

int receive_file(const pb::Delivery& delivery, const std::string& path, std::string_view node) {
  const Status done = deliver(delivery, path);
  if (!done)
    (void)write_all(STDERR_FILENO, fmt::format("sbcast: error: {}: {}: {}\n", node, path, done.error().message));
  return done ? 0 : 1;
}

}  // namespace spur::supervisor
