add_executable(history_bench history.cpp)
target_link_libraries(history_bench PRIVATE spur_store)
spur_configure(history_bench)

add_executable(spur-load load/busy_site.cpp load/controller_process.cpp load/dependencies.cpp load/main.cpp
               load/pretend_nodes.cpp load/pretend_users.cpp load/trials.cpp)
target_link_libraries(spur-load PRIVATE spur_net)
target_compile_definitions(spur-load PRIVATE SPUR_SOURCE="${PROJECT_SOURCE_DIR}")
spur_configure(spur-load)

add_executable(spur-floor-ask floors/ask.cpp)
spur_configure(spur-floor-ask)

add_executable(spur-floors floors/main.cpp)
target_link_libraries(spur-floors PRIVATE spur_net spur_node)
target_link_options(spur-floors PRIVATE -static-libstdc++ -static-libgcc)
target_compile_definitions(spur-floors PRIVATE SPUR_FLOOR_ASK="$<TARGET_FILE:spur-floor-ask>")
add_dependencies(spur-floors spur-floor-ask)
spur_configure(spur-floors)
