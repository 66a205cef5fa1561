#include "syntax/resource_limits.hpp"

#include <sys/resource.h>

#include <algorithm>

#include "base/text.hpp"

namespace spur {
namespace {

constexpr std::pair<std::string_view, int> kResourceLimits[] = {
    {"AS", RLIMIT_AS},       {"CORE", RLIMIT_CORE},       {"CPU", RLIMIT_CPU},       {"DATA", RLIMIT_DATA},
    {"FSIZE", RLIMIT_FSIZE}, {"MEMLOCK", RLIMIT_MEMLOCK}, {"NOFILE", RLIMIT_NOFILE}, {"NPROC", RLIMIT_NPROC},
    {"RSS", RLIMIT_RSS},     {"STACK", RLIMIT_STACK}};

}  // namespace

std::set<int> all_resource_limits() {
  std::set<int> limits;
  for (const auto& [name, limit] : kResourceLimits) limits.insert(limit);
  return limits;
}

Result<std::set<int>> parse_resource_limits(std::string_view list) {
  constexpr std::string_view kPrefix = "RLIMIT_";
  std::set<int> limits;
  for (std::string name : split_list(to_upper(list))) {
    if (name.starts_with(kPrefix)) name.erase(0, kPrefix.size());
    const auto* known = std::find_if(std::begin(kResourceLimits), std::end(kResourceLimits),
                                     [&](const auto& limit) { return limit.first == name; });
    if (known != std::end(kResourceLimits)) {
      limits.insert(known->second);
    } else if (name == "ALL") {
      limits = all_resource_limits();
    } else if (name != "NONE") {
      return fail("'{}' is not ALL, NONE, AS, CORE, CPU, DATA, FSIZE, MEMLOCK, NOFILE, NPROC, RSS or STACK", name);
    }
  }
  return limits;
}

}  // namespace spur
