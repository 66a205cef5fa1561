spur_library(spur_sim SOURCES sim.cpp USES spur_client spur_cluster spur_store GTest::gtest)
target_include_directories(spur_sim PUBLIC ${PROJECT_SOURCE_DIR}/tests ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_options(spur_sim PRIVATE -O0 -U_FORTIFY_SOURCE)

spur_test(cluster_test SOURCES backlog_test.cpp faults_test.cpp flow_test.cpp sessions_test.cpp USES spur_sim)
spur_test(sharing_test
  SOURCES access_test.cpp job_fields_test.cpp limits_test.cpp parking_test.cpp preemption_test.cpp
          priority_test.cpp refresh_test.cpp reservations_test.cpp
  USES spur_sim)
spur_test(twin_test SOURCES twin_test.cpp USES spur_sim)
