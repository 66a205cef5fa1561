spur_test(submit_test SOURCES process_setup_test.cpp sbatch_options_test.cpp script_test.cpp USES spur_cli_submit)
