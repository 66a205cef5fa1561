// What a node reads from users' programs, from drivers and from the kernel.
#include "agent/discovery/gpu_type.hpp"
#include "base/process_stat.hpp"
#include "node/kernel_files.hpp"
#include "supervisor/login_environment.hpp"
#include "supervisor/step/task_hooks.hpp"
#include "targets.hpp"

namespace spur::fuzz {
namespace {

// A type goes into GRES strings, where these would end it.
bool read_gpu_product(std::string_view input) {
  const std::string type = agent::short_gpu_type(input);
  SPUR_ASSERT(type.find_first_of(":, ") == std::string::npos);
  return !type.empty();
}

bool read_kernel_fields(std::string_view input) { return find_number(input, "VmRSS:").has_value(); }

bool read_login_output(std::string_view input) {
  const Environment environment = supervisor::read_login_environment({.name = "ann"}, input);
  SPUR_ASSERT(Environment(environment.packed()).variables() == environment.variables());
  return !environment.variables().empty();
}

std::string stat_line(std::string_view name) {
  std::string line = fmt::format("1 ({}) R", name);
  for (int field = 4; field <= 52; ++field) line += fmt::format(" {}", field);
  return line;
}

// A process chooses its own name, and that must not change what is read of it.
bool read_process_stat(std::string_view input) {
  const auto stat_when_named = [](std::string_view name) { return parse_process_stat(stat_line(name)); };
  SPUR_ASSERT(stat_when_named(input) == stat_when_named("sh"));
  return parse_process_stat(input).has_value();
}

bool read_task_prolog(std::string_view input) { return supervisor::parse_prolog_line(input).has_value(); }

}  // namespace

std::vector<Target> node_targets() {
  using namespace std::string_literals;
  return {
      {"gpu-product", read_gpu_product, {"NVIDIA A100-SXM4-40GB MIG 3g.20gb", "AMD Radeon Pro W7900 XT"}},
      {"kernel-fields", read_kernel_fields, {"Name:\ta\nVmRSS:\t  12 kB\n"}},
      {"login-environment", read_login_output, {"Hello\nSPUR-LOGIN-ENVIRONMENT-FOLLOWS\nA=b\0SHLVL=1\0C=\n\0"s}},
      {"process-stat", read_process_stat, {stat_line("a) Z (b")}},
      {"task-prolog", read_task_prolog, {"export A = b", "unset A", "print a b"}},
  };
}

}  // namespace spur::fuzz
