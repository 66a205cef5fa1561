#include "node/cgroup.hpp"

#include <linux/magic.h>
#include <linux/sched.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>

#include <csignal>

#include "base/file.hpp"
#include "base/text.hpp"
#include "node/kernel_files.hpp"

namespace spur {

Result<Cgroup> Cgroup::own() {
  const std::string memberships = read_kernel_file("/proc/self/cgroup");
  const std::optional<std::string_view> own = find_field(memberships, "0::");
  for (const char* mount : {"/sys/fs/cgroup", "/sys/fs/cgroup/unified"}) {
    struct statfs system {};
    if (!own || ::statfs(mount, &system) != 0 || system.f_type != CGROUP2_SUPER_MAGIC) continue;
    return Cgroup(fmt::format("{}{}", mount, *own == "/" ? "" : *own));
  }
  return fail("cgroup v2 is not mounted");
}

Cgroup Cgroup::child(std::string_view name) const { return Cgroup(fmt::format("{}/{}", path_, name)); }

Status Cgroup::create() const {
  if (::mkdir(path_.c_str(), 0755) != 0 && errno != EEXIST) return fail_errno(path_);
  return {};
}

Result<pid_t> Cgroup::fork_into() const {
  const UniqueFd folder = SPUR_TRY(open_file(path_, O_PATH | O_DIRECTORY));
  clone_args how{.flags = CLONE_INTO_CGROUP, .exit_signal = SIGCHLD, .cgroup = static_cast<__u64>(folder.get())};
  const long pid = ::syscall(SYS_clone3, &how, sizeof how);
  if (pid < 0) return fail_errno("cannot start a process in " + path_);
  return static_cast<pid_t>(pid);
}

std::vector<pid_t> Cgroup::members() const {
  std::vector<pid_t> pids;
  const std::string lines = read_kernel_file(path_ + "/cgroup.procs");
  for (const std::string_view line : split(lines, '\n')) {
    // A process of another pid namespace is listed as 0, which kill() would take for our own process group.
    if (const pid_t pid = to_integer<pid_t>(line).value_or(0); pid > 0) pids.push_back(pid);
  }
  for (const Cgroup& below : children()) {
    const std::vector<pid_t> more = below.members();
    pids.insert(pids.end(), more.begin(), more.end());
  }
  return pids;
}

void Cgroup::kill() const {
  if (set("cgroup.kill", "1")) return;
  // Linux has that file from 5.14 on.
  for (const pid_t pid : members()) ::kill(pid, SIGKILL);
}

bool Cgroup::remove() const {
  if (::rmdir(path_.c_str()) == 0 || errno == ENOENT) return true;
  for (const Cgroup& below : children()) below.remove();
  return ::rmdir(path_.c_str()) == 0;
}

Status Cgroup::set(const std::string& file, std::string_view value) const {
  const UniqueFd fd = SPUR_TRY(open_file(path_ + "/" + file, O_WRONLY));
  return write_all(fd.get(), value);
}

std::optional<std::uint64_t> Cgroup::counter(const std::string& file, std::string_view key) const {
  return find_number(read_kernel_file(path_ + "/" + file), fmt::format("{} ", key));
}

std::vector<Cgroup> Cgroup::children() const {
  std::vector<Cgroup> found;
  for (const FolderEntry& entry : list_folder(path_)) {
    if (entry.is_folder) found.push_back(child(entry.name));
  }
  return found;
}

}  // namespace spur
