// Hosts as a command's user names them: in a list, or in a file.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "jobspec/submit_context.hpp"

namespace spur {

// Names or lists, any number to a line, each perhaps with "*COUNT" after it.
Result<std::vector<std::string>> read_host_file(std::string_view path, const SubmitContext& context);

// Text with a slash in it is a path.
Result<std::vector<std::string>> read_hosts(std::string_view list_or_path, const SubmitContext& context);

}  // namespace spur
