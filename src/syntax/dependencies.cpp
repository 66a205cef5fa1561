#include "syntax/dependencies.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "syntax/cursor.hpp"

namespace spur {
namespace {

// In the order of pb::Dependency::Kind.
constexpr std::array<std::string_view, 6> kDependencyKinds{"afterany",   "after",     "afterok",
                                                           "afternotok", "aftercorr", "singleton"};

Failed bad_dependency(std::string cause) {
  return fail(Error{.message = "Job dependency problem",
                    .cause = std::move(cause),
                    .cure = "write it as in afterok:12:13, after:12+10, afterany:12?afterany:13 or singleton"});
}

// ID[_TASK|_*][+MINUTES], and the note that format_dependencies() adds, so that what is shown can be given back.
Result<pb::Dependency> parse_awaited_job(pb::Dependency::Kind kind, std::string_view text) {
  pb::Dependency dependency;
  dependency.set_kind(kind);
  Cursor cursor(text);
  const auto job = to_integer<std::uint32_t>(cursor.digits());
  const bool names_task = !cursor.skip("_*") && cursor.skip("_");
  const auto task = names_task ? to_integer<std::uint32_t>(cursor.digits()) : 0;
  const auto delay = cursor.skip("+") ? to_integer<std::uint32_t>(cursor.digits()) : 0;
  if (!cursor.skip("(unfulfilled)")) cursor.skip("(failed)");
  if (!job || *job == 0 || !task || !delay || !cursor.at_end()) {
    return bad_dependency(text.empty() ? "a job id is missing" : fmt::format("'{}' is not a job id", text));
  }
  dependency.set_job(*job);
  if (names_task) dependency.set_array_task(*task);
  dependency.set_delay_minutes(*delay);
  return dependency;
}

Status add_dependencies(pb::Dependencies& dependencies, std::string_view text) {
  Cursor cursor(text);
  pb::Dependency::Kind kind = pb::Dependency::AFTER_ANY;
  if (!is_number(text.substr(0, 1))) {
    const std::string name = to_lower(cursor.take_until(":("));
    const auto* known = std::find(kDependencyKinds.begin(), kDependencyKinds.end(), name);
    if (known == kDependencyKinds.end()) return bad_dependency(fmt::format("'{}' is not a kind that Spur knows", name));
    kind = static_cast<pb::Dependency::Kind>(known - kDependencyKinds.begin());
    cursor.skip(":");
  }
  if (kind == pb::Dependency::SINGLETON) {
    cursor.skip("(unfulfilled)");
    if (!cursor.at_end()) return bad_dependency("singleton takes no job id");
    dependencies.add_list()->set_kind(kind);
    return {};
  }
  for (const std::string_view job : split(cursor.rest(), ':')) {
    *dependencies.add_list() = SPUR_TRY(parse_awaited_job(kind, job));
  }
  return {};
}

void remove_repeats(pb::Dependencies& dependencies) {
  std::set<std::string> seen;
  const auto is_repeat = [&](const pb::Dependency& it) { return !seen.insert(it.SerializeAsString()).second; };
  auto& list = *dependencies.mutable_list();
  list.erase(std::remove_if(list.begin(), list.end(), is_repeat), list.end());
}

}  // namespace

Result<pb::Dependencies> parse_dependencies(std::string_view text) {
  pb::Dependencies dependencies;
  text = trim(text);
  if (text.empty() || text == "0") return dependencies;
  dependencies.set_any(text.find('?') != std::string_view::npos);
  if (dependencies.any() && text.find(',') != std::string_view::npos) {
    return bad_dependency("a list is joined by ',' for all of it or by '?' for any of it, never by both");
  }
  for (const std::string_view item : split(text, dependencies.any() ? '?' : ',')) {
    SPUR_CHECK(add_dependencies(dependencies, trim(item)));
  }
  remove_repeats(dependencies);
  return dependencies;
}

std::string format_dependencies(const pb::Dependencies& dependencies) {
  std::vector<std::string> items;
  for (const pb::Dependency& dependency : dependencies.list()) {
    std::string& item = items.emplace_back(kDependencyKinds.at(dependency.kind()));
    if (dependency.kind() != pb::Dependency::SINGLETON) item += fmt::format(":{}", dependency.job());
    if (dependency.has_array_task()) item += fmt::format("_{}", dependency.array_task());
    if (dependency.delay_minutes() != 0) item += fmt::format("+{}", dependency.delay_minutes());
    item += dependency.failed() ? "(failed)" : "(unfulfilled)";
  }
  return join(items, dependencies.any() ? "?" : ",");
}

}  // namespace spur
