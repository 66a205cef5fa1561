spur_library(spur_assoc_table
  SOURCES attribute_values.cpp attributes.cpp conditions.cpp assoc_table.cpp limit_values.cpp
  USES spur_syntax)

# This is apart from the association table, which the commands use too: decay needs libm, and they start faster without it.
spur_library(spur_accounts
  SOURCES account_edits.cpp transaction.cpp edits.cpp fair_tree.cpp usage_table.cpp qos_edits.cpp rights.cpp settings.cpp
          validate.cpp tree_edits.cpp user_edits.cpp
  USES spur_assoc_table)
