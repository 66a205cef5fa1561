spur_library(spur_cli_local SOURCES commands.cpp USES spur_cli)
