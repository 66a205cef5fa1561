# The packages and the tarball. `cpack --config build/CPackConfig.cmake` writes them to build/packages.
#
# There are two components, and a package for each. `spur` can be installed beside Slurm. `names` has every file that is
# called as one of Slurm's is. The tarball, like `cmake --install`, has both.
set(packaging ${PROJECT_SOURCE_DIR}/packaging)

install(DIRECTORY ${packaging}/systemd/ DESTINATION lib/systemd/system)
install(DIRECTORY ${packaging}/apparmor ${packaging}/prometheus DESTINATION share/spur)
install(DIRECTORY docs/ examples DESTINATION share/doc/spur USE_SOURCE_PERMISSIONS PATTERN compatibility.md EXCLUDE)
install(FILES LICENSE DESTINATION share/doc/spur RENAME copyright)
# These libraries are compiled into the programs, so their notices go with them.
foreach(library libabsl libasio libexpected libfmt libgoogle-perftools liblua5.4 libprotobuf libspdlog libyaml
                nlohmann-json3)
  install(FILES /usr/share/doc/${library}-dev/copyright DESTINATION share/doc/spur/libraries RENAME ${library} OPTIONAL)
endforeach()

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_FILE_NAME spur-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The Spur authors" CACHE STRING "The Maintainer field of the .deb packages")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "workload manager for GPU clusters")
set(CPACK_PACKAGE_CHECKSUM SHA256)
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${packaging}/finish-tree.cmake)
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

set(CPACK_DEBIAN_SPUR_PACKAGE_NAME spur)
set(CPACK_DEBIAN_SPUR_DESCRIPTION
    "The controller, the node agent and the spur command, which take Slurm's job
scripts, options and configuration. It can be installed beside Slurm.")
set(CPACK_DEBIAN_SPUR_PACKAGE_SHLIBDEPS ON)
# OpenSSL, libpq and libmunge are loaded at run time, so dpkg-shlibdeps does not see them.
set(CPACK_DEBIAN_SPUR_PACKAGE_DEPENDS libssl3)
set(CPACK_DEBIAN_SPUR_PACKAGE_RECOMMENDS "libpq5 (>= 14), skopeo, squashfs-tools, umoci")
set(CPACK_DEBIAN_SPUR_PACKAGE_SUGGESTS "munge, openssh-server, spur-slurm-names, xauth")
file(GLOB CPACK_DEBIAN_SPUR_PACKAGE_CONTROL_EXTRA ${packaging}/debian/*)

set(CPACK_DEBIAN_NAMES_PACKAGE_NAME spur-slurm-names)
set(CPACK_DEBIAN_NAMES_DESCRIPTION
    "Spur under Slurm's names (sbatch, srun, squeue and the rest), with their manual
pages and completions.")
set(CPACK_DEBIAN_NAMES_PACKAGE_ARCHITECTURE all)
set(CPACK_DEBIAN_NAMES_PACKAGE_DEPENDS "spur (= ${PROJECT_VERSION})")
# Debian's packages of Slurm, and SchedMD's. Debian's package `slurm` is something else.
string(JOIN ", " CPACK_DEBIAN_NAMES_PACKAGE_CONFLICTS
       slurm-client slurmctld slurmd slurm-client-emulator slurm-wlm-emulator libpam-slurm-adopt libslurm-dev
       slurm-smd slurm-smd-dev slurm-smd-client slurm-smd-slurmctld slurm-smd-slurmd slurm-smd-libpam-slurm-adopt
       slurmrestd slurm-smd-slurmrestd)

if(SPUR_PORTABLE_LIBRARIES)
  include(cmake/portable_packages.cmake)
endif()

include(CPack)
