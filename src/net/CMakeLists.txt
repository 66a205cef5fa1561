add_library(spur_net INTERFACE)
target_link_libraries(spur_net INTERFACE spur_base spur_proto)
