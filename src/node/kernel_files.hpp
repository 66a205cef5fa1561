// Reading /proc, /sys and the like, where things vanish at any moment and an unreadable file is as good as empty.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace spur {

std::string read_kernel_file(const std::string& path);

struct FolderEntry {
  std::string name;
  bool is_folder = false;
};

// Without "." and "..", in no order.
std::vector<FolderEntry> list_folder(const std::string& path);

// What follows `label` on the first line that begins with it.
std::optional<std::string_view> find_field(std::string_view lines, std::string_view label);
// The same as a number, whatever unit comes after it.
std::optional<std::uint64_t> find_number(std::string_view lines, std::string_view label);

}  // namespace spur
