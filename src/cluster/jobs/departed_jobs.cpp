#include "cluster/jobs/departed_jobs.hpp"

#include "cluster/jobs/dependencies.hpp"
#include "cluster/state.hpp"

namespace spur {

const Outcomes* outcomes_of(State& state, JobId departed, JobId dependent) {
  if (const auto known = state.departed.answers.find(departed); known != state.departed.answers.end())
    return &known->second;
  const auto [question, is_new] = state.departed.questions.try_emplace(departed);
  if (is_new) state.effects.outcome_questions.push_back(departed);
  question->second.insert(dependent);
  return nullptr;
}

void take_outcomes(State& state, JobId departed, Outcomes outcomes) {
  const auto question = state.departed.questions.extract(departed);
  if (!question) return;
  const IndexSet finished = outcomes.tasks();
  state.departed.answers[departed] = std::move(outcomes);
  for (const JobId id : question.mapped()) {
    Job* dependent = state.find_job(id);
    if (dependent == nullptr) continue;
    split_counterparts(state, *dependent, departed, finished);
    state.review_later(id);
  }
}

}  // namespace spur
