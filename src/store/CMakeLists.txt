spur_library(spur_store
  SOURCES history.cpp history_filter.cpp records.cpp schema.cpp sqlite.cpp sqlite_store.cpp
  USES spur_model SQLite::SQLite3)
