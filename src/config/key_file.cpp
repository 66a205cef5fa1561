#include "config/key_file.hpp"

#include <sys/stat.h>

#include <cstdio>

#include "base/file.hpp"
#include "base/host.hpp"

namespace spur {

Result<std::string> read_key_file(const std::filesystem::path& path) {
  constexpr std::size_t kLargestKeyFile = 1U << 20U;
  const UniqueFd file = SPUR_TRY(open_file(path, O_RDONLY | O_NONBLOCK));
  struct stat facts {};
  if (::fstat(file.get(), &facts) != 0) return fail_errno(path.string());
  if (facts.st_uid != ::geteuid() || (facts.st_mode & (S_IRWXG | S_IRWXO)) != 0) {
    return fail(Error{
        .code = Errc::kDenied,
        .message = fmt::format("{} is open to other users", path.string()),
        .cause = fmt::format("it has mode {:o} and belongs to {}", facts.st_mode & ALLPERMS, user_name(facts.st_uid)),
        .cure = fmt::format("give it to {} with mode 600, and then run `spur token --replace-key` on "
                            "the controller's machine",
                            user_name(::geteuid()))});
  }
  Result<std::string> bytes = read_all(file.get(), kLargestKeyFile);
  if (!bytes) return fail_in(path.string(), bytes.error());
  return bytes;
}

Failed damaged_key_file(const std::filesystem::path& path, std::string cure) {
  return fail(Error{.message = fmt::format("{} is damaged", path.string()), .cure = std::move(cure)});
}

}  // namespace spur
