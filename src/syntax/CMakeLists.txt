spur_library(spur_syntax
  SOURCES arrays.cpp constraint.cpp dates.cpp dependencies.cpp distribution.cpp durations.cpp file_pattern.cpp
          gpu_binding.cpp gres.cpp hostlist.cpp job_ids.cpp keywords.cpp job_variables.cpp licenses.cpp signals.cpp sizes.cpp
          cron_schedule.cpp plain_words.cpp reservation_flags.cpp resource_limits.cpp tres.cpp
  USES spur_model)
set_target_properties(spur_syntax PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
