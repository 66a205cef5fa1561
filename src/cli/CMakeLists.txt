# Each command has a folder. Commands that share code are in one library.
spur_library(spur_cli
  SOURCES command.cpp listing.cpp program.cpp submission.cpp
          terminal/grid.cpp terminal/page.cpp terminal/progress_line.cpp terminal/screen.cpp terminal/typed_input.cpp
  USES spur_client spur_jobspec spur_views)

spur_library(spur_cli_follow
  SOURCES logs/job_log.cpp logs/job_output.cpp logs/json_lines.cpp logs/log_stream.cpp logs/log_tail.cpp logs/logs.cpp
          wait/job_news.cpp wait/job_wait.cpp wait/outcome.cpp wait/wait.cpp
  USES spur_cli)

spur_library(spur_cli_plugins
  SOURCES plugins/command_plugins.cpp plugins/option_filters.cpp
  USES spur_cli spur_filter_process spur_spank)

spur_library(spur_cli_submit
  SOURCES sbatch/batch_script.cpp sbatch/batch_submission.cpp sbatch/remote.cpp sbatch/remote_files.cpp
          sbatch/remote_place.cpp
          sbatch/remote_scripts.cpp sbatch/sbatch.cpp sbatch/sbatch_options.cpp
          retry/retry.cpp
          scrontab/cron_table.cpp scrontab/scrontab.cpp
  USES spur_cli_follow spur_cli_plugins)

spur_library(spur_cli_run
  SOURCES image/image.cpp
          salloc/salloc.cpp
          sattach/sattach.cpp
          sbcast/broadcast.cpp sbcast/sbcast.cpp
          srun/mpi_offer.cpp srun/multi_prog.cpp srun/redirection.cpp srun/srun.cpp srun/srun_options.cpp
          srun/step_container.cpp srun/step_launch.cpp srun/step_request.cpp srun/task_binding.cpp
          ssh/ssh.cpp
          steps/allocation.cpp steps/input_feed.cpp steps/mpi_exchange.cpp steps/node_stream.cpp
          steps/output_writer.cpp steps/own_failure.cpp steps/running_step.cpp steps/step_layout.cpp
          steps/step_output.cpp steps/task_lines.cpp steps/task_outcomes.cpp steps/terminal.cpp steps/waiting.cpp
          steps/x11_forwarder.cpp
  USES spur_cli_plugins)

spur_library(spur_cli_queue
  SOURCES scancel/scancel.cpp
          scontrol/change_words.cpp scontrol/daemon_control.cpp scontrol/job_control.cpp scontrol/node_processes.cpp
          scontrol/reservation_keys.cpp scontrol/scontrol.cpp scontrol/session.cpp scontrol/show.cpp
          scontrol/show_assoc_mgr.cpp scontrol/show_topology.cpp scontrol/update.cpp
          sdiag/sdiag.cpp
          sinfo/grouping.cpp sinfo/sinfo.cpp
          squeue/squeue.cpp
          strigger/strigger.cpp
  USES spur_cli)

spur_library(spur_cli_history
  SOURCES backup/backup.cpp
          report/gpu_hours.cpp report/gpu_report.cpp report/report.cpp
          sacct/history_choice.cpp sacct/history_table.cpp sacct/sacct.cpp
          seff/seff.cpp
          sreport/cluster_use.cpp sreport/job_sizes.cpp sreport/report_input.cpp sreport/report_options.cpp
          sreport/sreport.cpp sreport/use_by_user.cpp sreport/use_table.cpp sreport/utilization.cpp
          sstat/sstat.cpp
  USES spur_cli_queue)

spur_library(spur_cli_accounts
  SOURCES sacctmgr/account_columns.cpp sacctmgr/account_listing.cpp sacctmgr/account_session.cpp
          sacctmgr/account_words.cpp sacctmgr/dump_and_load.cpp sacctmgr/dump_file.cpp sacctmgr/modify_job.cpp
          sacctmgr/plain_listings.cpp sacctmgr/sacctmgr.cpp
          sprio/sprio.cpp
          sshare/sshare.cpp
  USES spur_cli spur_assoc_table)

spur_library(spur_cli_answers
  SOURCES free/free.cpp free/free_json.cpp
          park/park.cpp
          why/run_page.cpp why/story.cpp why/wait_page.cpp why/why.cpp why/why_json.cpp
  USES spur_cli_follow)

spur_library(spur_cli_local
  SOURCES join/join.cpp join/token_exchange.cpp
          token/token.cpp
          web/web.cpp
          up/agent_unit.cpp up/local_daemon.cpp up/own_place.cpp up/starter.cpp up/up.cpp up/up_down_leave.cpp
  USES spur_cli)

spur_library(spur_cli_doctor
  SOURCES doctor/config_review.cpp doctor/doctor.cpp doctor/key_files.cpp doctor/machines.cpp doctor/node_health.cpp
          doctor/reach.cpp doctor/report.cpp doctor/rounds.cpp
  USES spur_cli)

spur_library(spur_cli_top
  SOURCES top/full_screen.cpp top/gpu_document.cpp top/gpu_rows.cpp top/live_view.cpp top/snapshot.cpp top/top.cpp
  USES spur_cli)

spur_library(spur_cli_migrate
  SOURCES migrate/destination.cpp migrate/migrate.cpp migrate/sacct_records.cpp migrate/slurm_accounts.cpp
          migrate/slurm_commands.cpp migrate/slurm_history.cpp migrate/slurm_site.cpp
  USES spur_cli_accounts spur_cli_queue)

spur_library(spur_cli_simulate
  SOURCES simulate/options.cpp simulate/simulate.cpp
  USES spur_cli)

spur_library(spur_commands
  SOURCES commands.cpp
  USES spur_cli_accounts spur_cli_answers spur_cli_doctor spur_cli_history spur_cli_local spur_cli_migrate
       spur_cli_queue spur_cli_run spur_cli_simulate spur_cli_submit spur_cli_top)

spur_program(spur IN bin
  SOURCES main.cpp
  USES spur_commands
  LINKS sacct sacctmgr salloc sattach sbcast scancel scontrol scrontab sdiag seff sprio sreport sshare sstat strigger)
add_dependencies(spur spur-filter)

# Most of a quick command's time goes on mapping and relocating its program, and that grows with every command in it.
# So the names that scripts call in loops lead to programs that hold one command each.
function(spur_single_command name command library)
  spur_program(spur-${name} IN libexec SOURCES single_main.cpp USES ${library})
  target_compile_definitions(spur-${name} PRIVATE SPUR_COMMAND=${command})
  add_dependencies(spur spur-${name})
  file(CREATE_LINK ../libexec/spur-${name} ${PROJECT_BINARY_DIR}/bin/${name} SYMBOLIC)
  install(FILES ${PROJECT_BINARY_DIR}/bin/${name} DESTINATION bin COMPONENT names)
endfunction()

spur_single_command(sbatch kSbatch spur_cli_submit)
spur_single_command(sinfo kSinfo spur_cli_queue)
spur_single_command(squeue kSqueue spur_cli_queue)
spur_single_command(srun kSrun spur_cli_run)

# For glibc 2.28 a program must load libdl and libpthread, and cannot pack its relocations. The commands win that time
# back by having none, by searching no folder for libraries, and by doing without libm.
if(SPUR_PORTABLE_LIBRARIES)
  set_source_files_properties(inline_floor.cpp PROPERTIES COMPILE_OPTIONS -ffast-math SKIP_UNITY_BUILD_INCLUSION ON)
  foreach(program spur spur-sbatch spur-sinfo spur-squeue spur-srun)
    target_sources(${program} PRIVATE inline_floor.cpp)
    target_link_options(${program} PRIVATE -no-pie)
    set_target_properties(${program} PROPERTIES INSTALL_RPATH "")
  endforeach()
endif()

# With this flag, llrint() is one instruction, and `spur` has no need to load libm.
target_compile_options(spur_cli_answers PRIVATE -fno-math-errno)
