spur_library(spur_client
  SOURCES controller_client.cpp controller_roll.cpp controller_route.cpp enclosing_container.cpp own_context.cpp
          queries.cpp retry.cpp shares.cpp
  USES spur_config spur_jobspec spur_net spur_tables)
