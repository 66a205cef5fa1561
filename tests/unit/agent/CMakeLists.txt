add_library(nvml_stand_in MODULE nvml_stand_in.cpp)
spur_configure(nvml_stand_in)

spur_test(agent_test
  SOURCES hardware_test.cpp options_test.cpp relay_test.cpp run_state_test.cpp runs_test.cpp
  USES spur_agent)
add_dependencies(agent_test nvml_stand_in spur-supervisor)
target_compile_definitions(agent_test PRIVATE NVML_STAND_IN="$<TARGET_FILE:nvml_stand_in>"
                                              SUPERVISOR_PROGRAM="$<TARGET_FILE:spur-supervisor>")
