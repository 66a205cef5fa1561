spur_library(spur_cli_views SOURCES commands.cpp USES spur_cli)
