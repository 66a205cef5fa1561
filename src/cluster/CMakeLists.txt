spur_library(spur_cluster
  SOURCES cluster.cpp reconfigure.cpp recovery.cpp reply_cache.cpp request_sizes.cpp requests.cpp state.cpp
          access/caller_needs.cpp access/rights.cpp access/visibility.cpp access/web_access.cpp
          accounting/account_listings.cpp accounting/account_requests.cpp accounting/charging.cpp
          accounting/job_assoc.cpp accounting/known_users.cpp accounting/scheduler_rules.cpp
          explain/alternatives.cpp explain/competing_jobs.cpp explain/explain_job.cpp explain/findings.cpp
          explain/free_gpus.cpp explain/offers.cpp explain/own_blockers.cpp explain/partition_blockers.cpp
          explain/partition_patterns.cpp explain/proposal.cpp explain/room_blockers.cpp explain/trials.cpp
          jobs/admission.cpp jobs/arrays.cpp jobs/backlog.cpp jobs/client_liveness.cpp jobs/configuring.cpp jobs/controller_hooks.cpp
          jobs/crontabs.cpp jobs/departed_jobs.cpp jobs/dependencies.cpp jobs/filtering.cpp jobs/job.cpp
          jobs/job_actions.cpp jobs/job_alarms.cpp jobs/job_end.cpp jobs/job_priority.cpp jobs/job_start.cpp
          jobs/job_update.cpp jobs/mail.cpp jobs/obstacles.cpp jobs/parking.cpp jobs/partition_limits.cpp
          jobs/preempt.cpp jobs/queueing.cpp jobs/requeue.cpp jobs/selection.cpp jobs/submit.cpp jobs/submit_filters.cpp
          jobs/suspension.cpp jobs/waiters.cpp
          nodes/fencing.cpp nodes/gpu_faults.cpp nodes/gpu_readings.cpp nodes/join.cpp nodes/node_condition.cpp
          nodes/node_links.cpp nodes/node_updates.cpp nodes/nodes.cpp nodes/partition_updates.cpp nodes/power_rules.cpp
          nodes/power_saving.cpp nodes/reboots.cpp nodes/resume_file.cpp nodes/run_orders.cpp nodes/run_reports.cpp
          nodes/topology.cpp
          queries/changes.cpp queries/gpu_trend.cpp
          queries/gpu_use.cpp queries/list_jobs.cpp queries/list_nodes.cpp queries/logs.cpp queries/progress.cpp
          queries/statistics.cpp
          reservations/licenses.cpp reservations/reservation_changes.cpp reservations/reservation_nodes.cpp
          reservations/reservations.cpp
          steps/sampling.cpp steps/steps.cpp
          triggers.cpp accounting/limits_in_use.cpp accounting/slurm_records.cpp jobs/finished_jobs.cpp
          jobs/dependents.cpp jobs/shrinking.cpp jobs/singletons.cpp
  USES nlohmann_json::nlohmann_json spur_accounts spur_blocker_text spur_config spur_jobspec spur_scheduler)
