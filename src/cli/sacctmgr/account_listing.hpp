// sacctmgr show.
#pragma once

#include <span>
#include <string>

#include "cli/sacctmgr/account_columns.hpp"
#include "client/controller_client.hpp"

namespace spur::cli {

Result<pb::AccountList> fetch_accounts(ControllerClient& controller, pb::ListAccounts query);

struct AccountQuery {
  ControllerClient& controller;
  std::span<const std::string> words;  // After the entity.
  ReportStyle style;
  bool with_associations = false;  // -s
};

// Each gives the whole table.
Result<std::string> list_account_records(const AccountQuery& query);
Result<std::string> list_user_records(const AccountQuery& query);
Result<std::string> list_associations(const AccountQuery& query);
Result<std::string> list_qos_records(const AccountQuery& query);
Result<std::string> list_cluster_record(const AccountQuery& query);
Result<std::string> list_tres_records(const AccountQuery& query);
Result<std::string> list_account_problems(const AccountQuery& query);

// Slurm's eight, and then the others, in the order of their ids.
std::vector<std::string> all_tres_names(std::vector<std::string> of_cluster);

}  // namespace spur::cli
