// An array is one record and a set of indexes. A task gets a record of its own only when it starts, or is singled out.
#pragma once

#include <optional>
#include <string_view>

#include "cluster/state.hpp"
#include "model/index_set.hpp"

namespace spur {

// For a new job, whose id is still to be filled in.
Result<pb::ArrayPlace> read_array(const Policy& policy, std::string_view text);

// Gives some of a shared record's tasks a record of their own, and returns it. The last to go keep the record, so the
// array's id is that of one of its tasks.
Job& split_off(State& state, Job& shared, const IndexSet& tasks);

std::optional<JobId> record_of_task(const State& state, const Array& array, std::uint32_t task);

// These do nothing for a job that is not part of an array.
void index_in_array(State& state, const Job& job);  // After its record is added, or its state has changed.
void remove_from_array(State& state, const Job& job);
void note_task_started(State& state, Job& job);
void note_task_finished(State& state, Job& job);

}  // namespace spur
