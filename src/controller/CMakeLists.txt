spur_library(spur_controller
  SOURCES agent_links.cpp configuration.cpp controller.cpp examinations.cpp hook_runner.cpp key_replacement.cpp
          keyring.cpp lookups.cpp mailer.cpp newcomers.cpp options.cpp outbox.cpp payload_cache.cpp purger.cpp
          refusal_log.cpp service.cpp sessions.cpp slurm_user.cpp callers.cpp
          candidacy.cpp controller_terms.cpp leadership.cpp lease_thread.cpp lobby.cpp standby_link.cpp standbys.cpp
  USES spur_cluster spur_log spur_net spur_node spur_store)

spur_program(spurctld IN bin SOURCES main.cpp USES spur_controller LINKS slurmctld)
