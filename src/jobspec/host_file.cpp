#include "jobspec/host_file.hpp"

#include "base/file.hpp"
#include "base/text.hpp"
#include "model/limits.hpp"
#include "syntax/cursor.hpp"
#include "syntax/hostlist.hpp"

namespace spur {
namespace {

constexpr std::size_t kLargestHostFile = 16U << 20U;

}  // namespace

Result<std::vector<std::string>> read_host_file(std::string_view path, const SubmitContext& context) {
  const std::string text = without_windows_marks(SPUR_TRY(context.read_file(std::string(path), kLargestHostFile)));
  std::vector<std::string> names;
  for (const std::string_view line : split(text, '\n')) {
    for (const std::string& entry : SPUR_TRY(expand_hosts(line.substr(0, line.find('#'))))) {
      Cursor cursor(entry);
      const std::string name(cursor.take_until("*"));
      const std::size_t times = cursor.skip("*") ? to_integer<std::uint32_t>(cursor.rest()).value_or(0) : 1;
      if (times == 0) return fail("{}: '{}' needs a count above 0 after its *", path, entry);
      if (names.size() + times > limits::kHostsInList)
        return fail("{} has more than {} names", path, limits::kHostsInList);
      names.insert(names.end(), times, name);
    }
  }
  if (names.empty()) return fail("{} names no host", path);
  return names;
}

Result<std::vector<std::string>> read_hosts(std::string_view list_or_path, const SubmitContext& context) {
  return list_or_path.find('/') != std::string_view::npos ? read_host_file(list_or_path, context)
                                                          : expand_hosts(list_or_path);
}

}  // namespace spur
