spur_library(spur_cli_submit SOURCES commands.cpp USES spur_cli)
