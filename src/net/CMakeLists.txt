spur_library(spur_net
  SOURCES carried_channels.cpp channel.cpp dial.cpp doctor_report.cpp greeting.cpp leader_link.cpp listen.cpp munge.cpp
          pending_connection.cpp relay.cpp signatures.cpp socket.cpp tls.cpp tunnel.cpp
  USES spur_event spur_proto ${CMAKE_DL_LIBS})
# Only the headers: OpenSSL and libmunge are loaded when they are needed.
target_include_directories(spur_net SYSTEM PRIVATE ${MUNGE_INCLUDE_DIR} ${OPENSSL_INCLUDE_DIR})
