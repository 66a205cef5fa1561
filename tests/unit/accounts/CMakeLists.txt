spur_test(accounts_test
  SOURCES changes_test.cpp dump_test.cpp usage_table_test.cpp rights_test.cpp tres_test.cpp
  USES spur_cli_accounts spur_sim rapidcheck)
