#include "supervisor/step/task_prolog.hpp"

#include <sys/mman.h>

#include "base/file.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "model/job_state.hpp"
#include "model/limits.hpp"

namespace spur::supervisor {
namespace {

// Its output goes to a file in memory, not a pipe, so that a child which it leaves running does not hold up the task.
Result<std::string> output_of(const std::string& program, const std::vector<std::string>& environment) {
  const UniqueFd output(::memfd_create("task-prolog", MFD_CLOEXEC));
  if (!output) return fail_errno("memfd_create");
  const int status = SPUR_TRY(Process::start_in_foreground({{program}, environment, output.get()})).reap();
  if (status != 0) return fail("{}: ended with status {}", program, shell_status(exit_from_wait_status(status)));
  ::lseek(output.get(), 0, SEEK_SET);
  return read_all(output.get(), limits::kEnvironmentBytes);
}

void obey(const PrologOrder& order, std::vector<std::string>& environment) {
  if (order.kind == PrologOrder::Kind::kPrint) return static_cast<void>(write_all(STDOUT_FILENO, order.text + "\n"));
  const std::string label = order.name + "=";
  std::erase_if(environment, [&](const std::string& entry) { return entry.starts_with(label); });
  if (order.kind == PrologOrder::Kind::kExport) environment.push_back(label + order.text);
}

}  // namespace

std::optional<PrologOrder> parse_prolog_line(std::string_view line) {
  line = trim(line);
  const std::size_t space = std::min(line.find_first_of(" \t"), line.size());
  const std::string_view verb = line.substr(0, space);
  const std::string_view rest = trim(line.substr(space));
  const std::size_t equals = rest.find('=');
  if (verb == "print") return PrologOrder{PrologOrder::Kind::kPrint, "", std::string(rest)};
  if (verb == "unset") return PrologOrder{PrologOrder::Kind::kUnset, std::string(rest)};
  if (verb != "export" || equals == std::string_view::npos) return std::nullopt;
  return PrologOrder{PrologOrder::Kind::kExport, std::string(trim(rest.substr(0, equals))),
                     std::string(rest.substr(equals + 1))};
}

Status run_task_prolog(const std::string& prolog, std::vector<std::string>& environment) {
  const Result<std::string> output = output_of(prolog, environment);
  if (!output) return fail("TaskProlog failed: {}", output.error().message);
  for (const std::string_view line : split(*output, '\n')) {
    if (const auto order = parse_prolog_line(line)) obey(*order, environment);
  }
  return {};
}

}  // namespace spur::supervisor
