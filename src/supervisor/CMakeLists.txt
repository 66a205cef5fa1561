# What both the script and the steps are started with.
spur_library(spur_process
  SOURCES child.cpp containment.cpp node_variables.cpp stop_notice.cpp tracker.cpp
  USES spur_net spur_node spur_syntax)

add_subdirectory(step)

spur_library(spur_supervisor
  SOURCES login_environment.cpp run.cpp script.cpp script_process.cpp supervisor.cpp time_limit.cpp
  USES spur_step spur_log)
spur_program(spur-supervisor IN libexec SOURCES main.cpp USES spur_supervisor)
