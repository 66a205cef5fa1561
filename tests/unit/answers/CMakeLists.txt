spur_test(answers_test SOURCES free_test.cpp patterns_test.cpp screen_test.cpp why_test.cpp USES spur_cli spur_sim)
