spur_library(spur_cli_local SOURCES commands.cpp local_daemon.cpp up.cpp USES spur_cli)
