spur_test(cluster_test
  SOURCES faults_test.cpp flow_test.cpp sessions_test.cpp sim.cpp
  USES spur_cli_submit spur_cluster spur_store)
