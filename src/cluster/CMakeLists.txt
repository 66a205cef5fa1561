spur_library(spur_cluster
  SOURCES account_listings.cpp account_requests.cpp admission.cpp arrays.cpp attendance.cpp charging.cpp cluster.cpp
          controller_hooks.cpp crontabs.cpp dependencies.cpp giving_way.cpp gpu_faults.cpp job.cpp job_actions.cpp
          job_end.cpp job_priority.cpp job_start.cpp job_update.cpp licenses.cpp list_jobs.cpp list_nodes.cpp
          mail.cpp newcomers.cpp node_links.cpp node_updates.cpp nodes.cpp partition_updates.cpp queueing.cpp
          receipts.cpp reconfigure.cpp recovery.cpp requests.cpp reservation_changes.cpp reservation_nodes.cpp
          reservations.cpp rules.cpp run_orders.cpp run_reports.cpp sampling.cpp selection.cpp state.cpp
          statistics.cpp steps.cpp submit.cpp terms.cpp waiters.cpp
          gpu_use.cpp logs.cpp progress.cpp departed_jobs.cpp fencing.cpp known_users.cpp node_condition.cpp visibility.cpp
          answers/alternatives.cpp answers/explanations.cpp answers/free_gpus.cpp answers/offers.cpp
          answers/own_blockers.cpp answers/partition_blockers.cpp answers/partition_patterns.cpp answers/proposal.cpp
          answers/rivals.cpp answers/room_blockers.cpp answers/trials.cpp
  USES spur_accounts spur_config spur_scheduler)
