#include "cli/srun/task_binding.hpp"

#include <algorithm>
#include <bit>

#include "model/job_state.hpp"
#include "model/limits.hpp"
#include "syntax/cursor.hpp"
#include "syntax/gpu_binding.hpp"

namespace spur::cli {
namespace {

// The first name of each method is the one that tasks are told.
constexpr std::pair<std::string_view, pb::Binding::Method> kCpuMethods[] = {
    {"none", pb::Binding::NONE},      {"no", pb::Binding::NONE},         {"threads", pb::Binding::THREADS},
    {"thread", pb::Binding::THREADS}, {"rank", pb::Binding::THREADS},    {"cores", pb::Binding::CORES},
    {"core", pb::Binding::CORES},     {"sockets", pb::Binding::SOCKETS}, {"socket", pb::Binding::SOCKETS},
    {"ldoms", pb::Binding::SOCKETS},  {"ldom", pb::Binding::SOCKETS},    {"rank_ldom", pb::Binding::SOCKETS}};

// Hexadecimal, of any length.
std::optional<pb::Binding::List> read_mask(std::string_view digits) {
  if (digits.size() > limits::kCpusPerNode / 4) return std::nullopt;
  pb::Binding::List list;
  for (std::uint32_t place = 0; place < digits.size(); ++place) {
    const auto digit = to_integer<std::uint8_t>(digits.substr(digits.size() - 1 - place, 1), 16);
    if (!digit) return std::nullopt;
    for (unsigned bits = *digit; bits != 0; bits &= bits - 1) list.add_members(4 * place + std::countr_zero(bits));
  }
  return list.members().empty() ? std::nullopt : std::optional(list);
}

// VALUE[*REPEATS]
bool add_cpu_lists(std::string_view item, bool is_mask, pb::Binding& binding) {
  Cursor cursor(item);
  const bool is_hex = cursor.skip("0x");
  const std::string_view value = cursor.take_until("*");
  const auto repeats = cursor.skip("*") ? to_integer<std::uint32_t>(cursor.rest()) : 1;
  std::optional<pb::Binding::List> list;
  if (is_mask) {
    list = read_mask(value);
  } else if (const auto cpu = to_integer<std::uint16_t>(value, is_hex ? 16 : 10)) {
    list.emplace().add_members(*cpu);
  }
  if (!list || repeats.value_or(0) == 0 || *repeats > limits::kTasksPerNode - binding.lists_size()) return false;
  for (std::uint32_t i = 0; i < *repeats; ++i) *binding.add_lists() = *list;
  return true;
}

}  // namespace

Result<pb::Binding> read_cpu_binding(std::string_view text) {
  pb::Binding binding;
  bool is_mask = false;
  for (const std::string& item : split_list(to_lower(text))) {
    Cursor cursor(item);
    const auto* named = std::find_if(std::begin(kCpuMethods), std::end(kCpuMethods),
                                     [&](const auto& method) { return method.first == item; });
    if (item == "q" || item == "quiet" || item == "v" || item == "verbose") {
      binding.set_verbose(item.front() == 'v');
      continue;
    }
    if (named != std::end(kCpuMethods)) {
      binding.set_method(named->second);
      continue;
    }
    if (cursor.skip("map_cpu:") || cursor.skip("mask_cpu:") || cursor.skip("map_cpu=") || cursor.skip("mask_cpu=")) {
      binding.set_method(pb::Binding::LISTS);
      is_mask = item.starts_with("mask");
    }
    if (binding.method() != pb::Binding::LISTS || !add_cpu_lists(cursor.rest(), is_mask, binding)) {
      return fail(Error{.message = fmt::format("unrecognized --cpu-bind argument \"{}\"", item),
                        .cure = "use none, rank, threads, cores, sockets, ldoms, map_cpu:LIST or mask_cpu:LIST"});
    }
  }
  return binding;
}

void set_cpu_binding_variables(Environment& environment, const pb::Binding& binding) {
  if (binding.method() == pb::Binding::AUTOMATIC) return;
  const auto* named = std::find_if(std::begin(kCpuMethods), std::end(kCpuMethods),
                                   [&](const auto& method) { return method.second == binding.method(); });
  environment.set("SLURM_CPU_BIND_TYPE", named == std::end(kCpuMethods) ? "mask_cpu:" : named->first);
  environment.set("SLURM_CPU_BIND_VERBOSE", binding.verbose() ? "verbose" : "quiet");
}

Result<pb::Binding> read_gpu_binding(const std::optional<std::string>& text, const pb::Resources& resources) {
  pb::Binding binding;
  if (!text) {
    if (resources.has_gpus_per_task()) {
      binding.set_method(pb::Binding::PER_TASK);
      binding.set_count(static_cast<std::uint32_t>(count_of(resources.gpus_per_task())));
    } else if (resources.has_tasks_per_gpu()) {
      binding.set_method(pb::Binding::SHARED);
      binding.set_count(resources.tasks_per_gpu());
    }
    return binding;
  }
  using Method = GpuBinding::Method;
  const GpuBinding asked = SPUR_TRY(parse_gpu_binding(*text));
  binding.set_verbose(asked.verbose);
  binding.set_method(asked.values.empty() ? pb::Binding::NONE : pb::Binding::LISTS);
  if (asked.method == Method::kClosest) binding.set_method(pb::Binding::CLOSEST);
  for (const std::uint64_t value : asked.values) {
    const auto number = static_cast<std::uint32_t>(std::min<std::uint64_t>(value, limits::kTasksPerNode));
    if (asked.method == Method::kMap) {
      binding.add_lists()->add_members(number);
    } else if (asked.method == Method::kMask) {
      *binding.add_lists() = read_mask(fmt::format("{:x}", value)).value_or(pb::Binding::List());
    } else {
      binding.set_method(asked.method == Method::kPerTask ? pb::Binding::PER_TASK : pb::Binding::SHARED);
      binding.set_count(number);
    }
  }
  return binding;
}

}  // namespace spur::cli
