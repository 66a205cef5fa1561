spur_test(node_test SOURCES kernel_files_test.cpp run_folder_test.cpp USES spur_node)
