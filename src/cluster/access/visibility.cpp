#include "cluster/access/visibility.hpp"

#include "cluster/requests.hpp"

namespace spur {
namespace {

constexpr std::string_view kShortestExport = "--exp";

// The words of a submit line are not quoted, so nothing tells where a value with spaces in it ends. The line is
// therefore cut off at the first value.
void conceal_exported_values(std::string& line) {
  constexpr std::string_view kExport = "--export";
  for (std::size_t at = line.find(kShortestExport); at != std::string::npos; at = line.find(kShortestExport, at + 1)) {
    const std::size_t name_end = std::min(line.find_first_of("= ", at), line.size());
    if (!kExport.starts_with(std::string_view(line).substr(at, name_end - at))) continue;
    const std::size_t list_end = line.find(" -", name_end);
    if (const std::size_t sign = line.find('=', name_end + 1); sign < list_end) {
      line.replace(sign + 1, std::string::npos, "...");
      return;
    }
  }
}

}  // namespace

Visibility::Visibility(const State& state, const Caller& caller)
    : is_operator_(is_operator(state, caller)), uid_(caller.uid), user_(caller.user) {
  if (is_operator_) return;
  hidden_ = state.policy().private_data;
  if (!hidden_.jobs && !hidden_.usage && !hidden_.accounts && !hidden_.users) return;
  for (const auto& [name, account] : state.assoc_table.accounts()) {
    const bool has_coordinators = account.users_coordinate() || !account.coordinators().empty();
    if (!has_coordinators || coordinated_.contains(name) || !state.assoc_table.coordinates(user_, name)) continue;
    for (const pb::Association* below : state.assoc_table.subtree(state.assoc_table.find_exactly("", name)->id()))
      coordinated_.insert(below->account());
  }
}

bool Visibility::is_its_business(uid_t uid, std::string_view account) const {
  return uid == uid_ || coordinated_.contains(account);
}

bool Visibility::is_its_business(const pb::Association& association) const {
  return association.user() == user_ || coordinated_.contains(association.account());
}

bool Visibility::sees_association(const pb::Association& association) const {
  const bool is_private = hidden_.users || (hidden_.accounts && association.user().empty());
  return !is_private || is_its_business(association);
}

bool Visibility::may_conceal(uid_t uid, std::string_view encoded) const {
  return !is_operator_ && uid != uid_ && encoded.find(kShortestExport) != std::string_view::npos;
}

void Visibility::conceal(pb::JobRecord& job) const {
  if (may_conceal(job.uid(), job.spec().submit_line()))
    conceal_exported_values(*job.mutable_spec()->mutable_submit_line());
}

void Visibility::conceal(pb::JobInfo& info) const {
  conceal(*info.mutable_record());
  for (pb::StepRecord& step : *info.mutable_steps()) {
    if (may_conceal(info.record().uid(), step.submit_line())) conceal_exported_values(*step.mutable_submit_line());
  }
}

}  // namespace spur
