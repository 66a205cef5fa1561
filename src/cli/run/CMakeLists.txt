spur_library(spur_cli_run
  SOURCES allocation.cpp broadcast.cpp commands.cpp input_feed.cpp mpi_exchange.cpp mpi_offer.cpp multi_prog.cpp node_stream.cpp
          output_writer.cpp redirection.cpp running_step.cpp salloc.cpp sattach.cpp sbcast.cpp srun.cpp
          srun_options.cpp step_launch.cpp step_layout.cpp step_output.cpp step_request.cpp task_binding.cpp
          task_lines.cpp task_outcomes.cpp terminal.cpp waiting.cpp
  USES spur_cli_submit)
