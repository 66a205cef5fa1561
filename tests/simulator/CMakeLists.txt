# The fault simulator: the daemons' own sources, linked with stand-ins for the kernel. docs/reference/promises.md
# describes it.
set(src ${PROJECT_SOURCE_DIR}/src)

function(simulator_objects name)
  add_library(${name} OBJECT ${ARGN})
  target_include_directories(${name} BEFORE PRIVATE ${CMAKE_CURRENT_SOURCE_DIR}/stand_ins ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PRIVATE spur_cluster spur_store SQLite::SQLite3)
  # Fortified calls have other names, and would pass the stand-ins by.
  target_compile_options(${name} PRIVATE -U_FORTIFY_SOURCE $<$<NOT:$<BOOL:${SPUR_FAST_SIMULATOR}>>:-O0>)
  spur_configure(${name})
endfunction()

option(SPUR_FAST_SIMULATOR "Optimise the fault simulator, for long runs" OFF)

simulator_objects(simulated_world
  acceptor.cpp client.cpp database.cpp disk.cpp head.cpp main.cpp network.cpp node.cpp promises.cpp scenario.cpp
  srun.cpp users.cpp world.cpp
  stand_ins/agent.cpp stand_ins/background_programs.cpp stand_ins/dial.cpp stand_ins/event_loop.cpp stand_ins/lease_thread.cpp
  stand_ins/supervisor/run.cpp stand_ins/system_calls.cpp)

simulator_objects(simulated_daemons
  ${src}/agent/controller_link.cpp ${src}/agent/controller_routes.cpp ${src}/agent/memory_pool.cpp
  ${src}/controller/agent_links.cpp ${src}/controller/callers.cpp ${src}/controller/controller.cpp
  ${src}/controller/doctor.cpp ${src}/controller/handover.cpp ${src}/controller/lookups.cpp
  ${src}/controller/membership/join.cpp ${src}/controller/membership/key_replacement.cpp
  ${src}/controller/membership/keyring.cpp ${src}/controller/payload_cache.cpp ${src}/controller/purger.cpp
  ${src}/controller/refusal_log.cpp ${src}/controller/scripts/hook_runner.cpp ${src}/controller/scripts/mailer.cpp
  ${src}/controller/carried_streams.cpp ${src}/controller/scripts/completion_log.cpp
  ${src}/controller/scripts/program_runner.cpp ${src}/controller/scripts/submit_script.cpp
  ${src}/filter/filter_process.cpp
  ${src}/controller/service.cpp ${src}/controller/sessions.cpp ${src}/controller/standby/election.cpp
  ${src}/controller/standby/leadership.cpp ${src}/controller/standby/standby_link.cpp
  ${src}/controller/standby/standbys.cpp ${src}/controller/standby/waiting_callers.cpp ${src}/net/channel.cpp
  ${src}/net/greeting.cpp ${src}/net/leader_link.cpp ${src}/net/relay.cpp ${src}/net/tls.cpp ${src}/node/hook.cpp
  ${src}/controller/web/metrics_helper.cpp ${src}/controller/web/web_tokens.cpp ${src}/net/signatures.cpp
  ${src}/net/socket.cpp ${src}/supervisor/supervisor.cpp)
simulator_objects(simulated_node_lease ${src}/agent/node_lease.cpp)
simulator_objects(simulated_run_lease ${src}/supervisor/lease.cpp)
simulator_objects(simulated_outbox ${src}/controller/outbox.cpp)
simulator_objects(simulated_run_state ${src}/agent/run_state.cpp)
simulator_objects(simulated_runs ${src}/agent/runs.cpp)
set(parts simulated_node_lease simulated_outbox simulated_run_lease simulated_run_state simulated_runs)
# They are linted where they belong.
set_target_properties(simulated_daemons ${parts} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

function(simulator name)
  add_executable(${name} $<TARGET_OBJECTS:simulated_world> $<TARGET_OBJECTS:simulated_daemons>)
  target_link_libraries(${name} PRIVATE ${ARGN} spur_cluster spur_store SQLite::SQLite3)
  foreach(symbol accept4 close geteuid getpwuid_r recv send uname _ZNSt6chrono3_V212system_clock3nowEv
                 _ZNSt6chrono3_V212steady_clock3nowEv)
    target_link_options(${name} PRIVATE LINKER:--wrap=${symbol})
  endforeach()
endfunction()

simulator(fault-simulator ${parts})
add_test(NAME FaultSimulator.KeepsThePromises COMMAND fault-simulator 1 1000)
add_test(NAME FaultSimulator.RefusesAnEmptyRange COMMAND fault-simulator 1001 1000)
set_tests_properties(FaultSimulator.RefusesAnEmptyRange PROPERTIES PASS_REGULAR_EXPRESSION "^usage")

# planted_bug(NAME PART FILE SOUND BROKEN FINDING): a simulator with one line of FILE broken must make that finding.
function(planted_bug name part file sound broken finding)
  file(READ ${src}/${file} code)
  string(REPLACE "${sound}" "${broken}" planted "${code}")
  if(planted STREQUAL code)
    message(FATAL_ERROR "The bug ${name} cannot be planted: ${file} no longer has `${sound}`")
  endif()
  file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/${name}.new "${planted}")
  configure_file(${CMAKE_CURRENT_BINARY_DIR}/${name}.new ${name}.cpp COPYONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${src}/${file})
  simulator_objects(planted_${name} ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  set_target_properties(planted_${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  list(REMOVE_ITEM parts ${part})
  simulator(${name} planted_${name} ${parts})
  add_test(NAME FaultSimulator.Catches.${name} COMMAND ${name} 1 1000)
  set_tests_properties(FaultSimulator.Catches.${name}
                       PROPERTIES PASS_REGULAR_EXPRESSION "breaks a promise: .*(${finding})")
endfunction()

planted_bug(reply_before_commit simulated_outbox controller/outbox.cpp
  "held_.push_back(std::move(batch))" "handlers_.on_release(std::move(batch))" "lost|acknowledged as|started twice")
planted_bug(free_before_empty simulated_run_state agent/run_state.cpp
  "set_released(news.released() &&" "set_released((news.released() || news.has_end()) &&" "two owners")
planted_bug(hand_over_before_parked simulated_run_state agent/run_state.cpp
  "*fresh.mutable_parking() = news.parking();" "fresh.mutable_parking()->set_serial(news.parking().serial());"
  "two owners")
planted_bug(launch_without_claim simulated_runs agent/runs.cpp
  "folder.claim(run.claim)" "Status{}" "started twice")
planted_bug(renew_without_majority simulated_node_lease agent/node_lease.cpp
  "terms_.witnesses_size() / 2 + 1" "1" "at once")
planted_bug(run_past_the_lease simulated_run_lease supervisor/lease.cpp
  "[this] { end(); }" "[] {}" "at once")
planted_bug(write_without_epoch spur_store store/sqlite/store.cpp
  "return epoch_is_over();" "static_cast<void>(epoch_is_over());" "deposed leader")
# The library has the sound file too, in one object with others. The first definition counts.
target_link_options(write_without_epoch PRIVATE LINKER:--allow-multiple-definition)
