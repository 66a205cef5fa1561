#include "base/replace_file.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "base/sync.hpp"

namespace spur {

Status replace_file(const std::filesystem::path& path, Durability durability,
                    const std::function<Status(int file)>& fill) {
  const bool syncs = durability == Durability::kSynced;
  // The draft is not named after the file, whose name may already be as long as a name can be.
  std::string draft = std::filesystem::path(path).replace_filename(".spur-XXXXXX");
  UniqueFd file(::mkostemp(draft.data(), O_CLOEXEC));
  if (!file) return fail_errno(path.string());
  Status done = fill(file.get());
  // NFS may report a failed write as late as close().
  if (done && ((syncs && ::fsync(file.get()) != 0) || ::close(file.release()) != 0 ||
               std::rename(draft.c_str(), path.c_str()) != 0)) {
    done = fail_errno(path.string());
  }
  if (!done) ::unlink(draft.c_str());
  if (!done || !syncs) return done;
  return sync_path(path.has_parent_path() ? path.parent_path() : ".");
}

Status replace_file(const std::filesystem::path& path, std::string_view bytes, mode_t mode, Durability durability) {
  return replace_file(path, durability, [&](int file) -> Status {
    if (const Status written = write_all(file, bytes); !written) return fail_in(path.string(), written.error());
    if (::fchmod(file, mode) != 0) return fail_errno(path.string());
    return {};
  });
}

}  // namespace spur
