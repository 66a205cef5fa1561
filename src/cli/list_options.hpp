// The lists of the accounting commands grow when their option is repeated.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/result.hpp"

namespace spur::cli {

template <auto List, class Settings>
Status add_items(Settings& settings, std::string_view items) {
  std::optional<std::string>& list = settings.*List;
  list = (list ? *list + ',' : "").append(items);
  return {};
}

}  // namespace spur::cli
