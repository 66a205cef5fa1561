spur_library(spur_event SOURCES loop.cpp worker.cpp USES spur_base)
target_include_directories(spur_event SYSTEM PRIVATE ${ASIO_INCLUDE_DIR})
