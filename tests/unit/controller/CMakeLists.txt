spur_test(controller_test SOURCES controller_test.cpp mailer_test.cpp USES spur_controller)
