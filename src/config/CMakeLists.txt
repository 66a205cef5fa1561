spur_library(spur_config
  SOURCES cgroup_keys.cpp cluster_keys.cpp contact.cpp gpu_inventory.cpp gres_file.cpp hardware.cpp hook_keys.cpp keys.cpp rule_keys.cpp
          lines.cpp node_keys.cpp partition_keys.cpp sharing_keys.cpp site_files.cpp slurm_file.cpp weights.cpp
          controller_address.cpp database_uri.cpp key_file.cpp membership.cpp
  USES spur_syntax)
