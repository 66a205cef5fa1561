spur_library(spur_scheduler
  SOURCES forecast.cpp pass.cpp scheduler.cpp
          backfill/earliest_start.cpp backfill/horizon.cpp backfill/reservation.cpp backfill/timeline.cpp
          backfill/vacancies.cpp
          limits/assoc_limits.cpp limits/license_pool.cpp limits/limit_reasons.cpp limits/limits.cpp
          limits/tres_charge.cpp
          placement/demand.cpp placement/load.cpp placement/locality.cpp placement/misfit.cpp
          placement/node_candidates.cpp placement/node_fit.cpp placement/node_index.cpp placement/placement.cpp
          placement/room.cpp placement/sched_nodes.cpp placement/socket_binding.cpp placement/stranding.cpp
          preemption/preemption.cpp
          queue/fit_index.cpp queue/priority.cpp queue/queue.cpp queue/shape.cpp queue/shape_catalog.cpp
          steps/step_layout.cpp steps/step_share.cpp
          topology/leaf_candidates.cpp topology/topology.cpp topology/topology_placement.cpp topology/topology_rules.cpp
  USES spur_accounts spur_syntax ${ABSL_LOGGING_LIBRARY})
target_include_directories(spur_scheduler SYSTEM PUBLIC ${ABSL_INCLUDE_DIR})
