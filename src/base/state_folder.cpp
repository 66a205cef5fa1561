#include "base/state_folder.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "base/host.hpp"

namespace spur {

Result<std::filesystem::path> default_state_root() {
  if (::geteuid() == 0) return "/var/spool/spur";
  const std::filesystem::path state_home = environment_variable("XDG_STATE_HOME").value_or("");
  if (state_home.is_absolute()) return state_home / "spur";
  const std::filesystem::path home = environment_variable("HOME").value_or("");
  if (home.is_absolute()) return home / ".local/state/spur";
  return fail(Error{.message = "no folder for Spur's state", .cure = "set HOME or XDG_STATE_HOME"});
}

Status make_folder(const std::filesystem::path& path, mode_t mode) {
  const std::filesystem::path folder = path.has_filename() ? path : path.parent_path();
  std::error_code error;
  if (folder.has_parent_path()) std::filesystem::create_directories(folder.parent_path(), error);
  if (error) {
    errno = error.value();
    return fail_errno(folder.string());
  }
  if (::mkdir(folder.c_str(), mode) != 0 && errno != EEXIST) return fail_errno(folder.string());
  return {};
}

}  // namespace spur
