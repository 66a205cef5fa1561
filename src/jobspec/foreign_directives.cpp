#include "jobspec/foreign_directives.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <span>

#include "syntax/cursor.hpp"

namespace spur {
namespace {

struct ForeignOption {
  std::string_view spelling;
  std::string_view ours;  // The option that takes its value as it is, if there is one.
  Status (*translate)(Directive&, std::string_view value) = nullptr;
  bool takes_value = true;
};

void add_option(Directive& directive, std::string_view name, std::string_view value) {
  directive.words.push_back(fmt::format("--{}={}", name, value));
}

Status no_effect(Directive& directive, std::string_view what) {
  directive.warnings.push_back(fmt::format("'{}' has no counterpart here, and no effect", what));
  return {};
}

Status nothing_to_do(Directive& /*directive*/, std::string_view /*value*/) { return {}; }

Result<std::uint64_t> foreign_count(std::string_view text) {
  const auto count = to_integer<std::uint32_t>(text);
  if (!count || *count == 0) return fail("'{}' is not a count", text);
  return *count;
}

// 2:ppn=4:gpus=1:FEATURE, or hosts joined by "+".
Status translate_pbs_nodes(Directive& directive, std::string_view value) {
  std::uint64_t nodes = 0;
  std::uint64_t tasks = 0;
  std::vector<std::string_view> hosts;
  for (const std::string_view group : split(value, '+')) {
    const std::vector<std::string_view> fields = split(group, ':');
    const std::uint64_t count = is_number(fields.front()) ? SPUR_TRY(foreign_count(fields.front())) : 1;
    if (!is_number(fields.front())) hosts.push_back(fields.front());
    std::uint64_t each = 1;
    for (const std::string_view field : std::span(fields).subspan(1)) {
      Cursor cursor(field);
      if (cursor.skip("ppn=")) {
        each = SPUR_TRY(foreign_count(cursor.rest()));
      } else if (cursor.skip("gpus=")) {
        add_option(directive, "gpus-per-node", cursor.rest());
      } else {
        SPUR_CHECK(no_effect(directive, field));
      }
    }
    nodes += count;
    tasks += count * each;
  }
  add_option(directive, "nodes", std::to_string(nodes));
  if (tasks > nodes) add_option(directive, "ntasks", std::to_string(tasks));
  if (!hosts.empty()) add_option(directive, "nodelist", join(hosts, ","));
  return {};
}

// Torque's and PBS Pro's resources, and the options that take their values as they are.
constexpr std::array<std::pair<std::string_view, std::string_view>, 14> kPbsResources{
    {{"file", "tmp"},
     {"mem", "mem"},
     {"mpiprocs", "ntasks-per-node"},
     {"mppdepth", "cpus-per-task"},
     {"mppnodes", "nodelist"},
     {"mppnppn", "ntasks-per-node"},
     {"mppwidth", "ntasks"},
     {"naccelerators", "gpus-per-node"},
     {"ngpus", "gpus-per-node"},
     {"nice", "nice"},
     {"pmem", "mem-per-cpu"},
     {"procs", "ntasks"},
     {"select", "nodes"},
     {"walltime", "time"}}};

// walltime=1:00:00,nodes=2:ppn=4 or select=2:ncpus=8:mpiprocs=4
Status translate_pbs_resources(Directive& directive, std::string_view list) {
  std::map<std::string, std::string> resources;
  for (const std::string& item : split_list(list)) {
    for (const std::string_view part : item.starts_with("select=") ? split(item, ':') : split(item, ',')) {
      Cursor cursor(part);
      const std::string name = to_lower(cursor.take_until("="));
      cursor.skip("=");
      resources[name] = cursor.rest();
    }
  }
  for (const auto& [name, value] : resources) {
    const std::string_view wanted = name;
    const auto* plain =
        std::find_if(kPbsResources.begin(), kPbsResources.end(), [&](const auto& it) { return it.first == wanted; });
    if (plain != kPbsResources.end()) {
      add_option(directive, plain->second, value);
    } else if (name == "nodes") {
      SPUR_CHECK(translate_pbs_nodes(directive, value));
    } else if (name == "ncpus") {
      add_option(directive, "mincpus", value);
      if (!resources.contains("mpiprocs")) continue;
      const std::uint64_t each = SPUR_TRY(foreign_count(value)) / SPUR_TRY(foreign_count(resources.at("mpiprocs")));
      if (each > 1) add_option(directive, "cpus-per-task", std::to_string(each));
    } else {
      SPUR_CHECK(no_effect(directive, name));
    }
  }
  return {};
}

Status translate_pbs_mail(Directive& directive, std::string_view letters) {
  for (const char letter : letters) {
    constexpr std::array<std::string_view, 4> kEvents{"FAIL", "BEGIN", "END", "NONE"};
    const std::size_t event = std::string_view("aben").find(letter);
    if (event == std::string_view::npos) return fail("'{}' is not made of a, b, e and n", letters);
    add_option(directive, "mail-type", kEvents.at(event));
  }
  return {};
}

Status translate_pbs_attribute(Directive& directive, std::string_view value) {
  Cursor cursor(value);
  if (!cursor.skip("depend=")) return no_effect(directive, value);
  add_option(directive, "dependency", cursor.rest());
  return {};
}

// [[[CC]YY]MM]DD]hhmm[.SS]; of these, a time of day and a whole date.
Status translate_pbs_date(Directive& directive, std::string_view value) {
  const std::string_view d = value.substr(0, value.find('.'));
  if (is_number(d) && d.size() == 4) {
    add_option(directive, "begin", fmt::format("{}:{}", d.substr(0, 2), d.substr(2)));
  } else if (is_number(d) && d.size() == 12) {
    add_option(
        directive, "begin",
        fmt::format("{}-{}-{}T{}:{}", d.substr(0, 4), d.substr(4, 2), d.substr(6, 2), d.substr(8, 2), d.substr(10)));
  } else {
    add_option(directive, "begin", value);
  }
  return {};
}

Status translate_pbs_rerun(Directive& directive, std::string_view value) {
  directive.words.emplace_back(value.starts_with('n') ? "--no-requeue" : "--requeue");
  return {};
}

Status translate_pbs_variables(Directive& directive, std::string_view list) {
  add_option(directive, "export", fmt::format("ALL,{}", list));
  return {};
}

Status translate_pbs_hold(Directive& directive, std::string_view /*value*/) {
  directive.words.emplace_back("--hold");
  return {};
}

constexpr ForeignOption kPbsOptions[] = {
    {"-A", "account"},
    {"-d", "chdir"},
    {"-e", "error"},
    {"-J", "array"},
    {"-M", "mail-user"},
    {"-N", "job-name"},
    {"-o", "output"},
    {"-P", "account"},
    {"-q", "partition"},
    {"-t", "array"},
    {"-w", "chdir"},
    {"-a", "", translate_pbs_date},
    {"-h", "", translate_pbs_hold, false},
    {"-l", "", translate_pbs_resources},
    {"-m", "", translate_pbs_mail},
    {"-p", "nice"},
    {"-r", "", translate_pbs_rerun},
    {"-v", "", translate_pbs_variables},
    {"-W", "", translate_pbs_attribute},
    // The streams are joined and written in place, the environment is passed, and the first line picks the shell.
    {"-j", "", nothing_to_do},
    {"-k", "", nothing_to_do},
    {"-S", "", nothing_to_do},
    {"-V", "", nothing_to_do, false},
};

// [HOURS:]MINUTES
Status translate_lsf_time(Directive& directive, std::string_view value) {
  add_option(directive, "time", fmt::format("{}:00", value));
  return {};
}

// MIN[,MAX]
Status translate_lsf_tasks(Directive& directive, std::string_view value) {
  add_option(directive, "ntasks", split(value, ',').back());
  return {};
}

Status translate_lsf_exclusive(Directive& directive, std::string_view /*value*/) {
  directive.words.emplace_back("--exclusive");
  return {};
}

constexpr ForeignOption kLsfOptions[] = {
    {"-cwd", "chdir"},
    {"-e", "error"},
    {"-J", "job-name"},
    {"-M", "mem-per-cpu"},
    {"-m", "nodelist"},
    {"-o", "output"},
    {"-P", "account"},
    {"-q", "partition"},
    {"-n", "", translate_lsf_tasks},
    {"-W", "", translate_lsf_time},
    {"-x", "", translate_lsf_exclusive, false},
};

Status translate(std::span<const ForeignOption> table, Directive& directive) {
  const std::vector<std::string> words = std::exchange(directive.words, {});
  for (auto word = words.begin(); word != words.end(); ++word) {
    const auto option = std::find_if(table.begin(), table.end(), [&](const ForeignOption& it) {
      return it.takes_value ? word->starts_with(it.spelling) : *word == it.spelling;
    });
    if (option == table.end()) return no_effect(directive, join(std::span(word, words.end()), " "));
    std::string_view value = std::string_view(*word).substr(option->spelling.size());
    if (option->takes_value && value.empty()) {
      if (++word == words.end()) return fail("{} needs a value", option->spelling);
      value = *word;
    }
    if (option->translate == nullptr) add_option(directive, option->ours, value);
    if (option->translate != nullptr) SPUR_CHECK(option->translate(directive, value));
  }
  return {};
}

}  // namespace

Status translate_pbs(Directive& directive) { return translate(kPbsOptions, directive); }
Status translate_lsf(Directive& directive) { return translate(kLsfOptions, directive); }

}  // namespace spur
