// Writes a file under another name and then renames it, so that whoever opens the real name gets a whole file.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <string_view>

#include "base/result.hpp"

namespace spur {

enum class Durability {
  kCached,  // A crash of the machine may lose the file.
  kSynced,  // The file is on disk on return. After a crash it has the new contents or the old ones, whole.
};

// `fill` gets an empty file of mode 0600. If it fails, `path` stays as it was.
Status replace_file(const std::filesystem::path& path, Durability durability,
                    const std::function<Status(int file)>& fill);

Status replace_file(const std::filesystem::path& path, std::string_view bytes, mode_t mode,
                    Durability durability = Durability::kSynced);

}  // namespace spur
