// Files that hold the cluster's key. Whoever has it can act as any user on any node, so only its owner may read one.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <string_view>

#include "base/result.hpp"

namespace spur {

// In the controller's state folder.
constexpr std::string_view kControllerKeyFile = "cluster.key";

// Refuses a file that is not this user's alone. If there is none, `system_error` is ENOENT.
Result<std::string> read_key_file(const std::filesystem::path& path);

Failed damaged_key_file(const std::filesystem::path& path, std::string cure);

}  // namespace spur
