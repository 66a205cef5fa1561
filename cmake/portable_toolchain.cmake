# The toolchain of `scripts/package --portable`, whose programs need only glibc 2.28. That script fills two folders from
# conda-forge: one has a compiler with that glibc's sysroot, and the other the shared libraries that are packed with
# Spur. All other headers, and the libraries that are compiled in, are this machine's, as in any other build.
set(SPUR_PORTABLE_FOLDER ${CMAKE_BINARY_DIR} CACHE PATH "Where scripts/package has put the two")
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES SPUR_PORTABLE_FOLDER)
set(SPUR_PORTABLE_LIBRARIES ${SPUR_PORTABLE_FOLDER}/libraries)

set(CMAKE_LIBRARY_ARCHITECTURE x86_64-linux-gnu)
set(CMAKE_C_COMPILER ${SPUR_PORTABLE_FOLDER}/compiler/bin/x86_64-conda-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER ${SPUR_PORTABLE_FOLDER}/compiler/bin/x86_64-conda-linux-gnu-g++)

# The compiler sees only these of this machine's headers, and none of its glibc's. The kernel's are among them, since
# the programs use newer system calls where a kernel has them.
set(headers "")
foreach(root /usr/include /usr/include/${CMAKE_LIBRARY_ARCHITECTURE})
  set(links ${SPUR_PORTABLE_FOLDER}/headers${root})
  file(MAKE_DIRECTORY ${links})
  string(APPEND headers " -isystem ${links}")
  foreach(name absl asio asio.hpp asm asm-generic boost fmt google gperftools hwloc hwloc.h linux munge.h nlohmann
               openssl security spdlog sqlite3.h tl yaml.h lua5.4-deb-multiarch.h)
    if(EXISTS ${root}/${name})
      file(CREATE_LINK ${root}/${name} ${links}/${name} SYMBOLIC)
    endif()
  endforeach()
endforeach()
set(CMAKE_C_FLAGS_INIT ${headers})
set(CMAKE_CXX_FLAGS_INIT ${headers})

# This machine's libpam, like the libraries' own dependencies, is only a name to link against.
set(CMAKE_EXE_LINKER_FLAGS_INIT -Wl,--allow-shlib-undefined)
set(SQLite3_LIBRARY ${SPUR_PORTABLE_LIBRARIES}/lib/libsqlite3.so CACHE FILEPATH "")
set(hwloc_LIBRARY ${SPUR_PORTABLE_LIBRARIES}/lib/libhwloc.so CACHE FILEPATH "")
set(pmix_LIBRARY ${SPUR_PORTABLE_LIBRARIES}/lib/libpmix.so CACHE FILEPATH "")
