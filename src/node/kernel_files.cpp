#include "node/kernel_files.hpp"

#include <dirent.h>

#include <memory>

#include "base/file.hpp"
#include "base/text.hpp"

namespace spur {

std::string read_kernel_file(const std::string& path) {
  constexpr std::size_t kLimit = 64U << 20U;
  return read_file(path, kLimit).value_or("");
}

std::vector<FolderEntry> list_folder(const std::string& path) {
  std::vector<FolderEntry> entries;
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(::opendir(path.c_str()), ::closedir);
  while (const dirent* entry = folder ? ::readdir(folder.get()) : nullptr) {
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") entries.push_back({std::string(name), entry->d_type == DT_DIR});
  }
  return entries;
}

std::optional<std::string_view> find_field(std::string_view lines, std::string_view label) {
  for (const std::string_view line : split(lines, '\n')) {
    if (line.starts_with(label)) return trim(line.substr(label.size()));
  }
  return std::nullopt;
}

std::optional<std::uint64_t> find_number(std::string_view lines, std::string_view label) {
  return to_integer<std::uint64_t>(split(find_field(lines, label).value_or(""), ' ').front());
}

}  // namespace spur
