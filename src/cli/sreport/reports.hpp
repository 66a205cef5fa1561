// The reports of sreport, each worked out from figures that have already been fetched.
#pragma once

#include <string>
#include <vector>

#include "cli/sreport/cluster_use.hpp"
#include "cli/sreport/report_terms.hpp"
#include "cli/sreport/use_table.hpp"

namespace spur::cli {

struct ReportInput {
  const ClusterUse& use;
  const ReportTerms& terms;
  std::vector<std::string> tres;  // Never empty.
  bool tres_was_named = false;
  TimeFormat time;

  // The sums of the accounts that the terms name, and of those below them.
  std::vector<const pb::UsageSum*> chosen_sums() const;
  // In lower case. The one at the top, if the terms name none.
  std::vector<std::string> named_accounts() const;
};

// These two are in utilization.cpp.
Result<UseTable> cluster_utilization(const ReportInput& input);
Result<UseTable> reservation_utilization(const ReportInput& input);

// These are in use_by_user.cpp.
Result<UseTable> accounts_by_user(const ReportInput& input);
Result<UseTable> users_by_account(const ReportInput& input);
Result<UseTable> users_by_wckey(const ReportInput& input);
Result<UseTable> wckeys_by_user(const ReportInput& input);
Result<UseTable> top_users(const ReportInput& input);

// These are in job_sizes.cpp.
Result<UseTable> sizes_by_account(const ReportInput& input);
Result<UseTable> sizes_by_wckey(const ReportInput& input);
Result<UseTable> sizes_by_account_and_wckey(const ReportInput& input);

}  // namespace spur::cli
