spur_test(net_test SOURCES connection_test.cpp link_test.cpp loop_test.cpp USES spur_net)
