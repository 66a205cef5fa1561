spur_test(mpi_test SOURCES own_user_test.cpp pmi_server_test.cpp pmi_wire_test.cpp USES spur_mpi rapidcheck)
