spur_library(spur_controller
  SOURCES agent_links.cpp callers.cpp configuration.cpp controller.cpp doctor.cpp handover.cpp lookups.cpp options.cpp
          outbox.cpp payload_cache.cpp purger.cpp refusal_log.cpp service.cpp sessions.cpp slurm_user.cpp
          carried_streams.cpp
          membership/join.cpp membership/key_replacement.cpp membership/keyring.cpp
          scripts/completion_log.cpp scripts/hook_runner.cpp scripts/mailer.cpp scripts/program_runner.cpp
          scripts/submit_script.cpp
          standby/election.cpp standby/leadership.cpp standby/lease_thread.cpp standby/standby_link.cpp
          standby/standbys.cpp standby/waiting_callers.cpp
          web/metrics_helper.cpp web/web_tokens.cpp
  USES spur_cluster spur_filter_process spur_log spur_net spur_node spur_store nlohmann_json::nlohmann_json)

spur_program(spurctld IN bin SOURCES main.cpp USES spur_controller LINKS slurmctld)
add_dependencies(spurctld spur-filter)
# The sanitizers bring an allocator of their own.
if(NOT CMAKE_BUILD_TYPE STREQUAL Sanitize)
  target_sources(spurctld PRIVATE allocator.cpp)
  target_link_libraries(spurctld PRIVATE ${TCMALLOC_LIBRARY})
endif()
