spur_test(node_test
  SOURCES hook_test.cpp kernel_files_test.cpp process_stat_test.cpp process_table_test.cpp run_folder_test.cpp
  USES spur_node)
