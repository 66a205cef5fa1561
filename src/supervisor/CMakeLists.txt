# What both the script and the steps are started with.
add_library(spur_process INTERFACE)
target_link_libraries(spur_process INTERFACE spur_net spur_syntax)

add_subdirectory(step)
