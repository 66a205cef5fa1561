#include <algorithm>

#include "accounts/edits.hpp"
#include "accounts/settings.hpp"
#include "accounts/tree_edits.hpp"

namespace spur {
namespace {

constexpr std::size_t kMostQos = 4096;

Result<pb::Qos> new_qos(Transaction& transaction, const std::string& name) {
  if (transaction.assoc_table().all_qos().size() >= kMostQos) return fail("A cluster has at most {} QOS", kMostQos);
  pb::Qos qos;
  qos.set_id(transaction.new_qos_id());
  qos.set_name(name);
  qos.set_description(name);
  return qos;
}

// Whether the list had any of them.
bool drop_qos_names(google::protobuf::RepeatedPtrField<std::string>& list, const std::set<std::string>& names) {
  const auto kept = std::remove_if(list.begin(), list.end(), [&](const std::string& item) {
    return names.contains(item.substr(is_qos_change(item) ? 1 : 0));
  });
  const bool had_any = kept != list.end();
  list.erase(kept, list.end());
  return had_any;
}

// An association that loses all of its own list has its parent's again.
Status forget_qos_names(Transaction& transaction, const std::set<std::string>& names) {
  std::vector<pb::Association> associations;
  for (const auto& [id, stored] : transaction.assoc_table().associations()) {
    if (names.contains(stored.default_qos())) {
      return fail(Error{.message = fmt::format("QOS '{}' is the default QOS of {}", stored.default_qos(),
                                               describe_association(transaction, stored)),
                        .cure = "give that association another DefaultQOS first"});
    }
    if (stored.qos().empty()) continue;
    pb::Association association = stored;
    if (!drop_qos_names(*association.mutable_qos(), names)) continue;
    if (id == kRootAssociation && association.qos().empty()) association.add_qos(std::string(kNormalQos));
    associations.push_back(std::move(association));
  }
  for (pb::Association& association : associations) transaction.put(std::move(association));
  for (auto [name, qos] : AssocTable::ByName<pb::Qos>(transaction.assoc_table().all_qos())) {
    if (drop_qos_names(*qos.mutable_preempts(), names)) transaction.put(std::move(qos));
  }
  return {};
}

}  // namespace

Status add_qos(Transaction& transaction, const pb::AccountEdit& edit) {
  const RecordSettings settings =
      SPUR_TRY(RecordSettings::create(edit.set(), kOfQos, {"Names"}, transaction.cluster()));
  if (settings.names("Names").empty()) return fail("Need name of qos to add.");
  std::vector<std::string> added;
  for (const std::string& name : settings.names("Names")) {
    if (transaction.assoc_table().qos(name) != nullptr) continue;
    const pb::Qos bare = SPUR_TRY(new_qos(transaction, name));
    transaction.put(SPUR_TRY(settings.applied_to(bare)));
    added.push_back(name);
  }
  if (added.empty()) return {};
  transaction.say_each("Adding QOS(s)", added);
  transaction.say(" Settings");
  settings.describe(transaction, kOfQos);
  return {};
}

Status modify_qos(Transaction& transaction, const pb::AccountEdit& edit) {
  const RecordSettings settings =
      SPUR_TRY(RecordSettings::create(edit.set(), kOfQos, {"RawUsage"}, transaction.cluster()));
  const Conditions where = SPUR_TRY(Conditions::create(edit.where(), kOfQos));
  std::vector<std::string> names;
  for (const pb::Qos* qos : where.all_qos(transaction.assoc_table(), transaction.cluster())) {
    names.push_back(qos->name());
    if (settings.wipes_usage()) transaction.wiped_qos.insert(qos->name());
    transaction.put(SPUR_TRY(settings.applied_to(*qos)));
  }
  transaction.say_each("Modified qos...", names);
  return {};
}

Status remove_qos(Transaction& transaction, const pb::AccountEdit& edit) {
  const Conditions where = SPUR_TRY(Conditions::create(edit.where(), kOfQos));
  std::vector<std::string> names;
  for (const pb::Qos* qos : where.all_qos(transaction.assoc_table(), transaction.cluster())) {
    if (qos->name() == kNormalQos) {
      return fail(Error{.message = "You are not allowed to remove the QOS normal.",
                        .cure = "to keep jobs out of it, take it from their associations with QOS-=normal"});
    }
    names.push_back(qos->name());
    transaction.remove(*qos);
  }
  transaction.say_each("Deleting QOS(s)...", names);
  return names.empty() ? Status() : forget_qos_names(transaction, {names.begin(), names.end()});
}

Status declare_qos(Transaction& transaction, const pb::AccountEdit& edit, bool afresh) {
  const RecordSettings settings =
      SPUR_TRY(RecordSettings::create(edit.set(), kOfQos, {"Names"}, transaction.cluster()));
  const std::optional<std::string> name = SPUR_TRY(settings.one_name("Names"));
  if (!name) return fail("Need name of qos to add.");
  const pb::Qos* known = transaction.assoc_table().qos(*name);
  pb::Qos qos = known != nullptr ? *known : SPUR_TRY(new_qos(transaction, *name));
  if (known != nullptr && afresh) {
    qos.Clear();
    qos.set_id(known->id());
    qos.set_name(known->name());
    qos.set_description(known->description());
  }
  transaction.put(SPUR_TRY(settings.applied_to(std::move(qos))));
  return {};
}

}  // namespace spur
