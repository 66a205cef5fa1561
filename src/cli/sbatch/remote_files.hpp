// Which files of the current folder `--remote` copies: all that git would not ignore, whether or not it is a
// repository. Git itself is asked, so every rule means what it does there.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/result.hpp"

namespace spur::cli {

// Each begins with "./". Folders are listed too, empty ones included. `scratch` is an empty folder that it may fill.
Result<std::vector<std::string>> files_to_copy(const std::filesystem::path& scratch);

}  // namespace spur::cli
