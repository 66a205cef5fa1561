spur_library(spur_step
  SOURCES stream_clients.cpp binding.cpp delivery.cpp mpi_relay.cpp near_gpus.cpp port_claim.cpp step.cpp task_hooks.cpp
          task_input.cpp task_output.cpp task_plan.cpp task_streams.cpp tasks.cpp
  USES spur_config spur_process)
