spur_test(agent_test
  SOURCES access_test.cpp memory_rooms_test.cpp options_test.cpp relay_test.cpp run_state_test.cpp runs_test.cpp
  USES spur_agent)
add_dependencies(agent_test spur-supervisor)
target_compile_definitions(agent_test PRIVATE SUPERVISOR_PROGRAM="$<TARGET_FILE:spur-supervisor>")
