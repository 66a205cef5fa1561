configure_file(version.hpp.in ${PROJECT_BINARY_DIR}/generated/base/version.hpp @ONLY)

spur_library(spur_base
  SOURCES file.cpp host.cpp option.cpp process.cpp result.cpp state_folder.cpp text.cpp
  USES fmt::fmt-header-only tl::expected)
target_include_directories(spur_base SYSTEM PUBLIC ${PROJECT_BINARY_DIR}/generated)

# Apart from the rest, so that only the daemons carry it. spdlog is used as headers, like fmt.
spur_library(spur_log SOURCES daemon.cpp log.cpp USES spur_base)
target_include_directories(spur_log SYSTEM PRIVATE $<TARGET_PROPERTY:spdlog::spdlog,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_definitions(spur_log PRIVATE SPDLOG_FMT_EXTERNAL)
