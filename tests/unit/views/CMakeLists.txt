spur_test(views_test
  SOURCES json_object_test.cpp layout_test.cpp sorted_rows_test.cpp nodes_test.cpp queue_test.cpp scontrol_test.cpp
  USES spur_cli_queue nlohmann_json::nlohmann_json rapidcheck)
