# Logins to a node: the PAM module, the program that it asks, and the sshd of `spur ssh --proxy`.
spur_library(spur_login SOURCES admission.cpp USES spur_client)
spur_program(spur-admit IN libexec SOURCES admit_main.cpp USES spur_login)
spur_program(spur-sshd IN libexec SOURCES sshd_main.cpp USES spur_syntax)

# It is loaded into sshd, so it has little in it, and shows none of that.
add_library(pam_spur MODULE pam_module.cpp)
spur_configure(pam_spur)
target_include_directories(pam_spur SYSTEM PRIVATE ${PAM_INCLUDE_DIR})
target_link_libraries(pam_spur PRIVATE spur_base ${PAM_LIBRARY} ${CMAKE_DL_LIBS} Threads::Threads)
target_link_options(pam_spur PRIVATE -static-libstdc++ -static-libgcc -Wl,--exclude-libs,ALL)
# A sanitized library leaves its sanitizer's symbols to the program.
if(NOT CMAKE_BUILD_TYPE STREQUAL Sanitize)
  target_link_options(pam_spur PRIVATE -Wl,-z,defs)
endif()
set(modules ${PROJECT_BINARY_DIR}/lib/security)
set_target_properties(pam_spur PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${modules})
install(TARGETS pam_spur DESTINATION lib/security)
file(MAKE_DIRECTORY ${modules})
file(CREATE_LINK pam_spur.so ${modules}/pam_slurm_adopt.so SYMBOLIC)
install(FILES ${modules}/pam_slurm_adopt.so DESTINATION lib/security COMPONENT names)

# It is loaded into any program that looks a user up, so it needs nothing but the C library.
add_library(nss_slurm MODULE nss_module.cpp)
spur_configure(nss_slurm)
target_compile_options(nss_slurm PRIVATE -fno-exceptions -fno-sanitize=all)
target_link_options(nss_slurm PRIVATE -fno-sanitize=all -Wl,-soname,libnss_slurm.so.2,-z,defs)
set_target_properties(nss_slurm PROPERTIES SUFFIX .so.2 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
install(TARGETS nss_slurm DESTINATION lib)
