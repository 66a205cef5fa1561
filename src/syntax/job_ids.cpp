#include "syntax/job_ids.hpp"

#include "model/job_state.hpp"
#include "syntax/arrays.hpp"
#include "syntax/cursor.hpp"

namespace spur {
namespace {

bool read_array_tasks(Cursor& cursor, pb::JobSelector& selector) {
  if (cursor.skip("*")) return true;
  const bool bracketed = cursor.skip("[");
  const Result<ArraySpec> array = parse_array(bracketed ? cursor.take_until("]") : cursor.take_while("0123456789-"));
  if (!array || (bracketed && !cursor.skip("]"))) return false;
  *selector.mutable_tasks() = array->tasks.to_ranges();
  return true;
}

// Scripts ask for the last two, which have Slurm's numbers though no job here has such a step.
constexpr std::pair<std::string_view, StepId> kStepNames[] = {
    {"batch", kBatchStep}, {"extern", StepId{0xfffffffc}}, {"interactive", StepId{0xfffffffa}}};

std::optional<std::uint32_t> read_step_id(Cursor& cursor) {
  for (const auto& [name, step] : kStepNames) {
    if (cursor.skip(name)) return number(step);
  }
  return to_integer<std::uint32_t>(cursor.digits());
}

std::optional<pb::JobSelector> read_job_id(Cursor& cursor) {
  pb::JobSelector selector;
  selector.set_job(to_integer<std::uint32_t>(cursor.digits()).value_or(0));
  if (selector.job() == 0) return std::nullopt;
  if (cursor.skip("_")) {
    if (!read_array_tasks(cursor, selector)) return std::nullopt;
  } else if (cursor.skip("+")) {
    const auto offset = to_integer<std::uint32_t>(cursor.digits());
    if (!offset) return std::nullopt;
    selector.set_het_offset(*offset);
  }
  if (cursor.skip(".")) {
    const auto step = read_step_id(cursor);
    if (!step) return std::nullopt;
    selector.set_step(*step);
  }
  return selector;
}

}  // namespace

Result<std::vector<pb::JobSelector>> parse_job_ids(std::string_view list) {
  constexpr std::string_view kBetween = ", \t\r\n";
  std::vector<pb::JobSelector> selectors;
  Cursor cursor(list);
  for (cursor.take_while(kBetween); !cursor.at_end();) {
    Cursor start = cursor;
    std::optional<pb::JobSelector> selector = read_job_id(cursor);
    if (!selector || (cursor.take_while(kBetween).empty() && !cursor.at_end())) {
      return fail("Invalid job id {}", start.take_until(kBetween));
    }
    selectors.push_back(std::move(*selector));
  }
  if (selectors.empty()) return fail("Invalid job id {}", list);
  return selectors;
}

std::string format_job_id(const pb::JobSelector& selector) {
  std::string text = std::to_string(selector.job());
  if (!selector.tasks().empty()) {
    const std::string tasks = format_array(IndexSet(selector.tasks()));
    text += is_number(tasks) ? "_" + tasks : "_[" + tasks + "]";
  }
  if (selector.has_het_offset()) text += fmt::format("+{}", selector.het_offset());
  if (selector.has_step()) text += "." + format_step_id(StepId{selector.step()});
  return text;
}

std::string format_job_id(const pb::JobRecord& job) {
  const pb::ArrayPlace& array = job.array();
  if (is_array_remainder(job)) {
    return fmt::format("{}_[{}]", array.job(), format_array(IndexSet(array.waiting()), array.throttle()));
  }
  if (job.has_array()) return fmt::format("{}_{}", array.job(), array.task());
  if (job.has_het()) return fmt::format("{}+{}", job.het().leader(), job.het().offset());
  return std::to_string(job.id());
}

std::string format_step_id(StepId step) {
  for (const auto& [name, named] : kStepNames) {
    if (step == named) return std::string(name);
  }
  return std::to_string(number(step));
}

}  // namespace spur
