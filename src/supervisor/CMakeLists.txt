# What both the script and the steps are started with.
spur_library(spur_process
  SOURCES batch_spawn.cpp cgroup_tracker.cpp child.cpp container.cpp container_choice.cpp containment.cpp
          descent_tracker.cpp gpu_share.cpp gpu_variables.cpp job_limits.cpp memory_watch.cpp node_variables.cpp
          process_usage.cpp stop_notice.cpp usage_meter.cpp usage_series.cpp plugin_host.cpp
  USES spur_config spur_net spur_node spur_spank)

add_subdirectory(step)

spur_library(spur_supervisor
  SOURCES cuda_checkpoint.cpp gpu_meter.cpp job_hooks.cpp job_namespace.cpp job_user.cpp lease.cpp log_file.cpp
          log_reader.cpp login_environment.cpp parking.cpp run.cpp script.cpp script_process.cpp supervisor.cpp
          time_limit.cpp
  USES spur_step spur_log)
spur_program(spur-supervisor IN libexec SOURCES main.cpp USES spur_supervisor)
add_dependencies(spur-supervisor spur-spank)
if(TARGET spur-gpu-share)
  add_dependencies(spur-supervisor spur-gpu-share)
endif()

# With this flag, llrint() is one instruction, and a supervisor has no libm for each fork to copy.
target_compile_options(spur_supervisor PRIVATE -fno-math-errno)
