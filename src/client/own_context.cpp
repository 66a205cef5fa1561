#include "client/own_context.hpp"

#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.hpp"
#include "base/host.hpp"

namespace spur {
namespace {

class OwnContext final : public SubmitContext {
 public:
  std::optional<std::string> variable(const std::string& name) const override { return environment_variable(name); }

  Environment environment() const override {
    std::string packed;
    for (char** entry = environ; *entry != nullptr; ++entry) packed.append(*entry).append(1, '\0');
    return Environment(packed);
  }

  Time now() const override { return wall_clock(); }
  std::string host() const override { return short_host_name(); }

  Result<std::filesystem::path> folder() const override {
    std::error_code error;
    std::filesystem::path here = std::filesystem::current_path(error);
    if (error) return fail("cannot tell the current folder: {}", error.message());
    return here;
  }

  Result<std::string> read_file(const std::string& path, std::size_t most_bytes) const override {
    return spur::read_file(path, most_bytes);
  }
  std::optional<uid_t> find_user(const std::string& name) const override { return find_uid(name); }
  std::optional<gid_t> find_group(const std::string& name) const override { return find_gid(name); }

  mode_t umask() const override {
    const mode_t mask = ::umask(0);
    ::umask(mask);
    return mask;
  }

  std::optional<std::uint64_t> soft_limit(int resource) const override {
    rlimit limit{};
    return ::getrlimit(resource, &limit) == 0 ? std::optional(limit.rlim_cur) : std::nullopt;
  }
};

}  // namespace

const SubmitContext& own_context() {
  static const OwnContext kOwn;
  return kOwn;
}

}  // namespace spur
