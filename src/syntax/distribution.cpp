#include "syntax/distribution.hpp"

#include "syntax/cursor.hpp"

namespace spur {

Result<pb::Distribution> parse_distribution(std::string_view text) {
  pb::Distribution distribution;
  Cursor cursor(trim(text));
  if (cursor.skip("cyclic")) {
    distribution.set_method(pb::Distribution::CYCLIC);
  } else if (cursor.skip("arbitrary")) {
    distribution.set_method(pb::Distribution::ARBITRARY);
  } else if (cursor.skip("plane")) {
    const auto size = cursor.skip("=") ? to_integer<std::uint32_t>(cursor.digits()) : std::nullopt;
    if (!size || *size == 0) return fail("plane needs a size, as in plane=4");
    distribution.set_method(pb::Distribution::PLANE);
    distribution.set_plane_size(*size);
  } else if (!cursor.skip("block")) {
    cursor.skip("*");
  }
  bool valid = true;
  for (int level = 0; level < 2 && cursor.skip(":"); ++level) {
    valid &= cursor.skip("block") || cursor.skip("cyclic") || cursor.skip("fcyclic") || cursor.skip("*");
  }
  cursor.skip(",");
  if (!cursor.skip("pack")) cursor.skip("nopack");
  if (!valid || !cursor.at_end() || trim(text).empty()) {
    return fail("'{}' is not block, cyclic, arbitrary or plane=SIZE", text);
  }
  return distribution;
}

std::string format_distribution(const pb::Distribution& distribution) {
  switch (distribution.method()) {
    case pb::Distribution::CYCLIC:
      return "cyclic";
    case pb::Distribution::PLANE:
      return fmt::format("plane={}", distribution.plane_size());
    case pb::Distribution::ARBITRARY:
      return "arbitrary";
    default:
      return "block";
  }
}

}  // namespace spur
