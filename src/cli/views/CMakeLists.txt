spur_library(spur_cli_tables
  SOURCES table/cell.cpp table/layout.cpp table/report.cpp table/sorted_rows.cpp table/view.cpp
          facts/gres_lists.cpp facts/job_choice.cpp facts/job_row.cpp facts/job_usage.cpp facts/node_group.cpp
          facts/node_state.cpp facts/tres.cpp
  USES spur_syntax)

spur_library(spur_cli_json
  SOURCES json/job_documents.cpp json/json_object.cpp json/node_documents.cpp
  USES spur_cli_tables nlohmann_json::nlohmann_json)

spur_library(spur_cli_views
  SOURCES commands.cpp listing.cpp requests.cpp typed_input.cpp
          scancel/scancel.cpp
          sinfo/grouping.cpp sinfo/node_fields.cpp sinfo/sinfo.cpp
          squeue/job_fields.cpp squeue/squeue.cpp squeue/step_fields.cpp
          scontrol/job_control.cpp scontrol/job_update.cpp scontrol/records.cpp scontrol/scontrol.cpp
          scontrol/session.cpp scontrol/show.cpp scontrol/change_words.cpp scontrol/update.cpp
          scontrol/daemon_control.cpp scontrol/reservation_keys.cpp scontrol/reservation_records.cpp
          sdiag/sdiag.cpp
  USES spur_cli spur_cli_json)
