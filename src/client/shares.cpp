// The shares of associations, with the pages that count what is in use added up.
#include <algorithm>
#include <map>
#include <unordered_map>

#include "client/queries.hpp"

namespace spur {
namespace {

using Amounts = google::protobuf::RepeatedPtrField<pb::Limit>;
using QosParts = google::protobuf::RepeatedPtrField<pb::ShareList::QosRow::Part>;

void add_in_use(Amounts& sums, const Amounts& more) {
  for (const pb::Limit& amount : more) {
    const auto sum = std::find_if(sums.begin(), sums.end(), [&](const pb::Limit& it) {
      return it.measure() == amount.measure() && it.tres() == amount.tres();
    });
    sum == sums.end() ? void(*sums.Add() = amount) : sum->set_value(sum->value() + amount.value());
  }
}

// This leaves one part for each name, in the order of the names.
void add_up_namesakes(QosParts& parts) {
  std::map<std::string, Amounts> sums;
  for (const pb::ShareList::QosRow::Part& part : parts) add_in_use(sums[part.name()], part.in_use());
  parts.Clear();
  for (auto& [name, in_use] : sums) {
    pb::ShareList::QosRow::Part& part = *parts.Add();
    part.set_name(name);
    *part.mutable_in_use() = std::move(in_use);
  }
}

void add_qos_page(pb::ShareList& all, const pb::ShareList::QosRow& more) {
  for (pb::ShareList::QosRow& row : *all.mutable_qos()) {
    if (row.qos().name() != more.qos().name()) continue;
    add_in_use(*row.mutable_in_use(), more.in_use());
    row.mutable_users()->MergeFrom(more.users());
    row.mutable_accounts()->MergeFrom(more.accounts());
  }
}

}  // namespace

Result<pb::ShareList> fetch_shares(ControllerClient& controller, pb::ListShares query) {
  pb::Request request;
  *request.mutable_list_shares() = std::move(query);
  pb::ShareList all = std::move(*SPUR_TRY(controller.call(request)).mutable_shares());
  if (all.next() == 0) return all;
  std::unordered_map<std::uint32_t, pb::ShareList::Row*> rows;
  for (pb::ShareList::Row& row : *all.mutable_rows()) rows[row.association().id()] = &row;
  while (all.next() != 0) {
    request.mutable_list_shares()->set_cursor(all.next());
    const pb::Reply page = SPUR_TRY(controller.call(request));
    for (const pb::ShareList::Row& more : page.shares().rows()) {
      if (const auto row = rows.find(more.association().id()); row != rows.end())
        add_in_use(*row->second->mutable_in_use(), more.in_use());
    }
    for (const pb::ShareList::QosRow& more : page.shares().qos()) add_qos_page(all, more);
    all.set_next(page.shares().next());
  }
  for (pb::ShareList::QosRow& row : *all.mutable_qos()) {
    add_up_namesakes(*row.mutable_users());
    add_up_namesakes(*row.mutable_accounts());
  }
  return all;
}

}  // namespace spur
