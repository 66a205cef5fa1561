# Everything comes from the distribution; scripts/install-deps lists the packages.
if(SPUR_PORTABLE_LIBRARIES)
  # A package that names these must not add them, since they have this machine's glibc too.
  list(APPEND CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES /usr/include /usr/include/${CMAKE_LIBRARY_ARCHITECTURE})
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)

# Loading protobuf as a shared library would double the start-up time of every command.
set(Protobuf_USE_STATIC_LIBS ON)
find_package(Protobuf REQUIRED)

find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)
find_package(tl-expected REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_library(TCMALLOC_LIBRARY libtcmalloc_minimal.a REQUIRED)
# Like protobuf, libyaml is compiled in so that the commands start sooner.
find_library(YAML_LIBRARY libyaml.a REQUIRED)
# Of Abseil, only the containers are used. They need this library for the checks of a debugging build.
find_path(ABSL_INCLUDE_DIR absl/container/btree_set.h REQUIRED)
find_library(ABSL_LOGGING_LIBRARY libabsl_raw_logging_internal.a REQUIRED)
find_path(ASIO_INCLUDE_DIR asio.hpp REQUIRED)
find_path(BEAST_INCLUDE_DIR boost/beast.hpp REQUIRED)
find_path(LIBPQ_INCLUDE_DIR libpq-fe.h PATH_SUFFIXES postgresql REQUIRED)
find_path(MUNGE_INCLUDE_DIR munge.h REQUIRED)
find_path(PAM_INCLUDE_DIR security/pam_modules.h REQUIRED)
find_library(PAM_LIBRARY pam REQUIRED)

# spur_find_library(NAME VERSION) makes the target spur::NAME. The portable build takes the library from elsewhere than
# its headers, and sets NAME_LIBRARY.
function(spur_find_library name version)
  pkg_check_modules(${name} REQUIRED ${name}>=${version})
  find_library(${name}_LIBRARY ${name} HINTS ${${name}_LIBRARY_DIRS} REQUIRED)
  add_library(spur::${name} INTERFACE IMPORTED)
  target_include_directories(spur::${name} INTERFACE ${${name}_INCLUDE_DIRS})
  target_link_libraries(spur::${name} INTERFACE ${${name}_LIBRARY})
endfunction()

spur_find_library(hwloc 2.1)
spur_find_library(pmix 4.0)

# The portable packages compile Lua in, since their systems may have none.
find_path(LUA_INCLUDE_DIR lua.hpp PATH_SUFFIXES lua5.4 REQUIRED)
if(SPUR_PORTABLE_LIBRARIES)
  find_library(LUA_LIBRARY liblua5.4.a REQUIRED)
  set(lua_libraries LINKER:--whole-archive,${LUA_LIBRARY},--no-whole-archive)
else()
  find_library(LUA_LIBRARY NAMES lua5.4 lua-5.4 REQUIRED)
endif()
add_library(spur::lua INTERFACE IMPORTED)
target_include_directories(spur::lua INTERFACE ${LUA_INCLUDE_DIR})
target_link_options(spur::lua INTERFACE ${lua_libraries})
target_link_libraries(spur::lua INTERFACE ${LUA_LIBRARY} ${CMAKE_DL_LIBS})
