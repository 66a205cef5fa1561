#include "store/sqlite/file_system.hpp"

#include <linux/magic.h>
#include <mntent.h>
#include <sys/vfs.h>

#include <algorithm>
#include <array>
#include <memory>

#include "base/text.hpp"

namespace spur::sql {
namespace {

constexpr std::uint32_t kZfsMagic = 0x2FC12FC1;
constexpr std::uint32_t kBcachefsMagic = 0xCA451A4E;
constexpr std::array<std::uint32_t, 9> kLocalFileSystems{EXT4_SUPER_MAGIC,      XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC,
                                                         F2FS_SUPER_MAGIC,      TMPFS_MAGIC,     RAMFS_MAGIC,
                                                         OVERLAYFS_SUPER_MAGIC, kZfsMagic,       kBcachefsMagic};

// The options of NFS, Lustre and SMB that keep every lock from the server.
constexpr std::array<std::string_view, 4> kLocalLockOptions{"nolock", "local_lock=all", "localflock", "nobrl"};

bool is_within(const std::filesystem::path& path, const std::filesystem::path& top) {
  return std::mismatch(top.begin(), top.end(), path.begin(), path.end()).first == top.end();
}

}  // namespace

bool is_on_local_disk(const std::filesystem::path& path) {
  struct statfs found {};
  return ::statfs(path.c_str(), &found) == 0 &&
         std::find(kLocalFileSystems.begin(), kLocalFileSystems.end(), static_cast<std::uint32_t>(found.f_type)) !=
             kLocalFileSystems.end();
}

Status check_locks_are_shared(const std::filesystem::path& folder, const char* mounts) {
  std::error_code error;
  const std::filesystem::path real = std::filesystem::canonical(folder, error);
  if (error) return fail("{}: {}", folder.string(), error.message());
  const std::unique_ptr<FILE, int (*)(FILE*)> table(::setmntent(mounts, "re"), ::endmntent);
  if (!table) return fail_errno(mounts);
  std::string options;
  std::filesystem::path top;
  mntent mount{};
  std::array<char, 16384> line{};
  while (::getmntent_r(table.get(), &mount, line.data(), line.size()) != nullptr) {
    if (!is_within(real, mount.mnt_dir) || !is_within(mount.mnt_dir, top)) continue;
    top = mount.mnt_dir;
    options = mount.mnt_opts;
  }
  for (const std::string_view option : split(options, ',')) {
    if (std::find(kLocalLockOptions.begin(), kLocalLockOptions.end(), option) == kLocalLockOptions.end()) continue;
    return fail(
        Error{.message = fmt::format("{} cannot keep the cluster's state safe", folder.string()),
              .cause = fmt::format("{} is mounted with {}, so a controller on another machine could write there too",
                                   top.string(), option),
              .cure = "mount it without that option, move the folder to a local disk, or set StateDatabase"});
  }
  return {};
}

}  // namespace spur::sql
