#include "controller/scripts/hook_runner.hpp"

namespace spur {

void HookRunner::run(Effects::Hook hook) {
  waiting_.push_back(std::move(hook));
  start_next();
}

void HookRunner::start_next() {
  constexpr std::size_t kHooksAtOnce = 64;
  if (waiting_.empty() || running_.size() >= kHooksAtOnce || !may_start_()) return;
  Effects::Hook next = std::move(waiting_.front());
  waiting_.pop_front();
  Hook::Plan plan{
      .programs = expand_programs(next.is_prolog ? hooks_.controller_prologs() : hooks_.controller_epilogs()),
      .environment = std::move(next.environment),
      .timeout = Seconds{next.is_prolog ? hooks_.prolog_timeout_seconds() : hooks_.epilog_timeout_seconds()}};
  const auto place = running_.emplace(running_.end());
  place->emplace(loop_, std::move(plan),
                 [this, place, run = next.run, is_prolog = next.is_prolog](const Status& outcome) {
                   if (is_prolog) on_prolog_(run, outcome);
                   if (!is_prolog && !outcome) log::warning("job {}: {}", number(run.job), describe(outcome.error()));
                   running_.erase(place);
                   start_next();
                 });
}

}  // namespace spur
