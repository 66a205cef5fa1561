#include "cli/doctor/config_review.hpp"

#include <algorithm>
#include <set>

#include "config/cluster_keys.hpp"
#include "config/contact.hpp"
#include "config/gres_file.hpp"
#include "config/node_keys.hpp"
#include "config/partition_keys.hpp"
#include "config/site_files.hpp"

namespace spur::cli::doctor {
namespace {

using config::Line;
using config::Pair;

// What is not a configuration file at all has a mistake on every line.
constexpr std::size_t kMostMistakes = 100;

// Tries each Key=Value of the files by itself, so it cannot see what is wrong between one and another.
class KeyTrial {
 public:
  explicit KeyTrial(ConfigReview& review) : review_(review) {}

  void read_files(const std::string& path) {
    read(path, &KeyTrial::try_slurm_line);
    read(config::beside(path, "gres.conf"), &KeyTrial::try_gres_line);
    read(config::beside(path, "cgroup.conf"), &KeyTrial::try_cgroup_line);
    waive_ignored_rules(site_);
    review_.warnings.insert(review_.warnings.end(), site_.warnings.begin(), site_.warnings.end());
    if (const Status enforced = check_rules_are_enforced(site_); !enforced)
      review_.mistakes.push_back(enforced.error());
  }

 private:
  void read(const std::string& path, void (KeyTrial::*try_line)(const Line&, std::span<const Pair>)) {
    const auto visit = [&](const Line& line) -> Status {
      if (review_.mistakes.size() >= kMostMistakes) return fail("too many mistakes");
      note(line, line.pairs().map([&](const std::vector<Pair>& pairs) { (this->*try_line)(line, pairs); }));
      return {};
    };
    config::LineReader reader(visit, config::LineReader::BadInclude::kSkip);
    static_cast<void>(reader.read(path, config::read_config_file(path).value_or("")));
  }

  void try_slurm_line(const Line& line, std::span<const Pair> pairs) {
    const auto defines = [&](std::string_view kind) { return equal_ignoring_case(pairs.front().key, kind); };
    if (defines("NodeName")) return try_on_new(config::node_keys(), line, pairs.subspan(1));
    if (defines("NodeSet")) return try_on_new(config::node_set_keys(), line, pairs.subspan(1));
    if (defines("DownNodes")) return try_on_new(config::down_nodes_keys(), line, pairs.subspan(1));
    if (defines("PartitionName")) return try_on_new(config::partition_keys(), line, pairs.subspan(1));
    for (const Pair& pair : pairs) {
      if (config::find_key(config::contact_keys(), pair.key) != nullptr) {
        try_on(site_.contact, config::contact_keys(), line, pair);
      } else {
        try_on(site_, config::cluster_keys(), line, pair);
      }
    }
  }

  void try_gres_line(const Line& line, std::span<const Pair> pairs) { try_on_new(config::gres_keys(), line, pairs); }

  void try_cgroup_line(const Line& line, std::span<const Pair> pairs) {
    try_on_new(config::cgroup_keys(), line, pairs);
  }

  template <class Target>
  void try_on_new(std::span<const config::Key<Target>> keys, const Line& line, std::span<const Pair> pairs) {
    Target target;
    for (const Pair& pair : pairs) try_on(target, keys, line, pair);
  }

  template <class Target>
  void try_on(Target& target, std::span<const config::Key<Target>> keys, const Line& line, const Pair& pair) {
    note(line, config::apply_pairs(keys, {&pair, 1}, line, target, site_));
    for (std::string& warning : std::exchange(site_.warnings, {})) review_.warnings.push_back(std::move(warning));
  }

  void note(const Line& line, const Status& outcome) {
    if (!outcome) review_.mistakes.push_back(fail_in(line.place(), outcome.error()).value());
  }

  ConfigReview& review_;
  Site site_;
};

}  // namespace

ConfigReview review_config(const std::optional<std::string>& path) {
  ConfigReview review{.path = path};
  Result<Site> site = load_site_with_all_rules(path);
  if (site) {
    if (const Status enforced = check_rules_are_enforced(*site); !enforced) review.mistakes.push_back(enforced.error());
    review.warnings = site->warnings;
    review.site = std::move(*site);
    return review;
  }
  if (path) KeyTrial(review).read_files(*path);
  const auto is_same = [&](const Error& mistake) { return mistake.message == site.error().message; };
  if (std::none_of(review.mistakes.begin(), review.mistakes.end(), is_same)) {
    review.mistakes.insert(review.mistakes.begin(), site.error());
  }
  return review;
}

Check judge_config(const ConfigReview& review) {
  Check check{"config", review.path ? fmt::format("Spur supports all that {} asks for", *review.path)
                                    : "this machine has no file, and needs none"};
  for (const Error& mistake : review.mistakes) {
    check.findings.push_back({describe({.message = mistake.message, .cause = mistake.cause}),
                              mistake.cure.empty() ? "mend it: no daemon starts with this mistake" : mistake.cure});
  }
  std::set<std::string_view> said;
  for (const std::string& warning : review.warnings) {
    if (!said.insert(warning).second) continue;
    check.findings.push_back({warning, "Spur runs without it; remove it if you can, or see `man spur.conf`"});
  }
  return check;
}

}  // namespace spur::cli::doctor
