// slurm.conf as a whole: its lines in any order, checked against each other.
#pragma once

#include <string>
#include <string_view>

#include "base/result.hpp"
#include "model/site.hpp"

namespace spur::config {

// With no path, the site has no file, and the text is empty.
Result<Site> read_slurm_file(const std::optional<std::string>& path, std::string_view text);

}  // namespace spur::config
