spur_test(store_test SOURCES sqlite_store_test.cpp store_test.cpp USES spur_store)
target_compile_definitions(store_test PRIVATE FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}")
