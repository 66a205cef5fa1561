# What the agent and its supervisors both know: a run's folder, and how to find a run's processes.
spur_library(spur_node
  SOURCES cgroup.cpp kernel_files.cpp process_table.cpp run_folder.cpp
  USES spur_base spur_model)
