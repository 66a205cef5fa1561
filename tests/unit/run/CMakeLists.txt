spur_test(run_test
  SOURCES mpi_exchange_test.cpp multi_prog_test.cpp step_request_test.cpp task_binding_test.cpp task_lines_test.cpp
          task_outcomes_test.cpp
  USES spur_cli_run rapidcheck)
