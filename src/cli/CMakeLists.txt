spur_library(spur_cli SOURCES command.cpp controller_client.cpp controller_route.cpp host_file.cpp USES spur_config spur_net)

foreach(group submit run views local)
  add_subdirectory(${group})
endforeach()

spur_program(spur IN bin
  SOURCES main.cpp
  USES spur_cli_local spur_cli_run spur_cli_submit spur_cli_views
  LINKS sacct sacctmgr salloc sattach sbatch sbcast scancel scontrol sdiag sinfo squeue srun)
