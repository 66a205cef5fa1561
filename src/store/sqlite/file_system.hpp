// What the store needs to know about the file system that it is on.
#pragma once

#include <filesystem>
#include <string_view>

#include "base/result.hpp"

namespace spur::sql {

// Whether no other machine can have the same file open. A kind of file system that is not known counts as shared.
bool is_on_local_disk(const std::filesystem::path& path);

// Refuses a folder on a shared file system that is mounted so that a lock holds on this machine alone. `mounts` names a
// table in the form of fstab.
Status check_locks_are_shared(const std::filesystem::path& folder, const char* mounts = "/proc/self/mounts");

}  // namespace spur::sql
