spur_library(spur_cli_run SOURCES commands.cpp USES spur_cli)
