#include "accounts/transaction.hpp"

#include <algorithm>

namespace spur {

Transaction::Transaction(AssocTable& assoc_table, pb::Counters counters, std::string cluster)
    : assoc_table_(assoc_table), counters_(std::move(counters)), cluster_(std::move(cluster)) {}

Transaction::~Transaction() {
  for (auto step = undo_.rbegin(); step != undo_.rend(); ++step) assoc_table_.put(*step);
}

std::uint32_t Transaction::new_association_id() {
  counters_.set_last_association(std::max(counters_.last_association(), kRootUserAssociation) + 1);
  return counters_.last_association();
}

std::uint32_t Transaction::new_qos_id() {
  counters_.set_last_qos(std::max(counters_.last_qos(), assoc_table_.qos(kNormalQos)->id()) + 1);
  return counters_.last_qos();
}

void Transaction::say_each(std::string_view heading, const std::vector<std::string>& lines) {
  if (!lines.empty()) say(" {}", heading);
  for (const std::string& text : lines) say("  {}", text);
}

void Transaction::write(pb::Entry entry) {
  undo_.push_back(assoc_table_.put(entry));
  const auto [place, is_first] = changes_.try_emplace({entry.kind_case(), entry.key()});
  Change& change = place->second;
  if (is_first) change.before = undo_.back();
  change.after = std::move(entry);
  change.line = line;
}

Failed fail_at_line(std::uint32_t line, Error error) {
  return line == 0 ? fail(std::move(error)) : fail_in(fmt::format("line {}", line), std::move(error));
}

}  // namespace spur
