// Each trial starts controllers of its own, prints its figures, and returns whether they are within their bounds.
#pragma once

#include <span>
#include <string_view>

#include "controller_process.hpp"

namespace spur::load {

struct Trial {
  std::string_view name;
  std::string_view summary;
  bool (*run)(const Setup&);
};

std::span<const Trial> trials();

bool busy_site(const Setup& setup);
bool sweep(const Setup& setup);
bool dependencies(const Setup& setup);

}  // namespace spur::load
