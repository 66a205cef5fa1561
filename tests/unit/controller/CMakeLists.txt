spur_test(controller_test
  SOURCES carried_streams_test.cpp controller_test.cpp directory_cache_test.cpp keyring_test.cpp leadership_test.cpp mailer_test.cpp
  USES spur_controller)
