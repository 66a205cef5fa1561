# What both the script and the steps are started with.
spur_library(spur_process
  SOURCES child.cpp containment.cpp node_variables.cpp stop_notice.cpp tracker.cpp
  USES spur_net spur_node spur_syntax)

add_subdirectory(step)
