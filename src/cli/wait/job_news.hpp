// What the commands that wait ask of the controller. They outlast any outage of one that has once answered.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "client/controller_client.hpp"

namespace spur::cli {

// Fails soon if there is no controller.
Result<std::unique_ptr<ControllerClient>> reach_controller();

// As parse_job_ids() has them, but for steps.
Result<std::vector<pb::JobSelector>> read_job_ids(const std::string& list);
pb::JobSelector whole_job(std::uint32_t job);
pb::JobSelector one_task(std::uint32_t array, std::uint32_t task);

// With an empty `seen`, it is answered at once.
pb::Request watch_request(const pb::JobSelector& job, const std::optional<pb::Progress>& seen);
inline bool is_over(const pb::Progress& progress) { return progress.waiting() + progress.running() == 0; }

// The last attempt of each job that the id stands for, finished or not. Fails with kNotFound if there is none.
Status visit_records(ControllerClient& client, const pb::JobSelector& job,
                     const std::function<void(const pb::JobRecord&)>& visit);

}  // namespace spur::cli
