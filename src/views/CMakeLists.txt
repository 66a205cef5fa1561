spur_library(spur_tables
  SOURCES table/cell.cpp table/layout.cpp table/report.cpp table/sorted_rows.cpp table/view.cpp
          rows/gres_lists.cpp rows/job_choice.cpp rows/job_row.cpp rows/job_usage.cpp rows/node_group.cpp
          rows/node_state.cpp rows/tres.cpp
  USES spur_syntax)

spur_library(spur_blocker_text SOURCES explain/blocker_text.cpp USES spur_syntax)

spur_library(spur_json
  SOURCES json/account_documents.cpp json/job_documents.cpp json/json_layout.cpp json/json_object.cpp
          json/node_documents.cpp json/statistics_document.cpp
  USES spur_assoc_table spur_tables nlohmann_json::nlohmann_json)

spur_library(spur_views
  SOURCES fields/history_fields.cpp fields/queue_fields.cpp fields/node_fields.cpp fields/step_fields.cpp
          fields/usage_fields.cpp
          records/records.cpp records/reservation_records.cpp
  USES spur_json)
