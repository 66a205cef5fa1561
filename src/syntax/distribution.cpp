#include "syntax/distribution.hpp"

#include "syntax/cursor.hpp"

namespace spur {
namespace {

constexpr std::pair<std::string_view, pb::Distribution::Spread> kSpreadNames[] = {
    {"*", pb::Distribution::UNSAID},
    {"block", pb::Distribution::IN_BLOCKS},
    {"cyclic", pb::Distribution::TASK_BY_TASK},
    {"fcyclic", pb::Distribution::CPU_BY_CPU}};

std::optional<pb::Distribution::Spread> read_spread(Cursor& cursor) {
  if (!cursor.skip(":")) return pb::Distribution::UNSAID;
  for (const auto& [name, spread] : kSpreadNames) {
    if (cursor.skip(name)) return spread;
  }
  return std::nullopt;
}

std::string format_method(const pb::Distribution& distribution) {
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

}  // namespace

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
  const auto over_sockets = read_spread(cursor);
  const auto over_cores = read_spread(cursor);
  cursor.skip(",");
  if (cursor.skip("pack")) {
    distribution.set_pack(true);
  } else if (cursor.skip("nopack")) {
    distribution.set_pack(false);
  }
  if (!over_sockets || !over_cores || !cursor.at_end() || trim(text).empty()) {
    return fail("'{}' is not block, cyclic, arbitrary or plane=SIZE", text);
  }
  distribution.set_over_sockets(*over_sockets);
  distribution.set_over_cores(*over_cores);
  return distribution;
}

std::string format_distribution(const pb::Distribution& distribution) {
  const auto name_of = [](pb::Distribution::Spread spread) {
    return pb::Distribution::Spread_IsValid(spread) ? kSpreadNames[spread].first : "*";
  };
  std::string text = format_method(distribution);
  const bool has_cores = distribution.over_cores() != pb::Distribution::UNSAID;
  if (has_cores || distribution.over_sockets() != pb::Distribution::UNSAID)
    text += fmt::format(":{}", name_of(distribution.over_sockets()));
  if (has_cores) text += fmt::format(":{}", name_of(distribution.over_cores()));
  if (distribution.has_pack()) text += distribution.pack() ? ",pack" : ",nopack";
  return text;
}

}  // namespace spur
