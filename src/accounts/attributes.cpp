#include "accounts/attributes.hpp"

#include "accounts/attribute_values.hpp"
#include "base/text.hpp"
#include "model/tres.hpp"
#include "syntax/keywords.hpp"
#include "syntax/times.hpp"

namespace spur {
namespace {

using Kind = Attribute::Kind;
using L = pb::Limit;

constexpr unsigned kOfEither = kOfAssociation | kOfQos;
constexpr unsigned kOfAny = kOfAccount | kOfUser | kOfAssociation | kOfQos | kOfCluster;
constexpr std::size_t kLongestQuotedTerm = 200;

constexpr Attribute limit_row(std::string_view name, std::size_t least, std::string_view alias, unsigned owners,
                              std::string_view header, int width, LimitKind limit) {
  return {name, least, alias, owners, header, width, Kind::kLimit, nullptr, nullptr, limit};
}

// Listed as an empty column, as at a site that does not use it.
constexpr Attribute unsupported_row(std::string_view name, std::size_t least, std::string_view alias, unsigned owners,
                                    std::string_view header, int width) {
  return {name, least, alias, owners, header, width, Kind::kUnsupported};
}

std::string show_name(const Subject& subject) {
  if (subject.qos != nullptr) return subject.qos->name();
  if (subject.user != nullptr) return subject.user->name();
  return subject.account != nullptr ? subject.account->name() : std::string(subject.cluster);
}

std::string show_parent_name(const Subject& subject) {
  const pb::Association* parent = subject.assoc_table.association(subject.association->parent());
  return parent != nullptr && subject.association->user().empty() ? parent->account() : "";
}

// An abbreviation stands for the first that it fits.
constexpr Attribute kAttributes[] = {
    {"Accounts", 1, "Acct", kOfAccount | kOfAssociation, "Account", 10, Kind::kIdentity,
     [](const Subject& s) { return s.account != nullptr ? s.account->name() : s.association->account(); }},
    {"Users", 1, "", kOfUser | kOfAssociation, "User", 10, Kind::kIdentity,
     [](const Subject& s) { return s.user != nullptr ? s.user->name() : s.association->user(); }},
    {"Names", 1, "", kOfAccount | kOfUser | kOfQos | kOfCluster, "Name", 10, Kind::kIdentity, show_name},
    {"Clusters", 1, "", kOfAny, "Cluster", 10, Kind::kIdentity,
     [](const Subject& s) { return std::string(s.cluster); }},
    {"ParentName", 4, "Parent", kOfAssociation, "ParentName", 10, Kind::kIdentity, show_parent_name},
    {"ParentID", 7, "", kOfAssociation, "ParentID", 8, Kind::kIdentity,
     [](const Subject& s) { return std::to_string(s.association->parent()); }},
    {"Partitions", 3, "", kOfAssociation, "Partition", 10, Kind::kIdentity,
     [](const Subject& s) { return s.association->partition(); }},
    {"IDs", 2, "Associations", kOfEither, "ID", 6, Kind::kIdentity,
     [](const Subject& s) { return std::to_string(s.qos != nullptr ? s.qos->id() : s.association->id()); }},

    {"Description", 3, "Descriptions", kOfAccount | kOfQos, "Descr", 20, Kind::kText,
     [](const Subject& s) { return s.qos != nullptr ? s.qos->description() : s.account->description(); },
     set_description},
    {"Organization", 1, "Organizations", kOfAccount, "Org", 20, Kind::kText,
     [](const Subject& s) { return s.account->organization(); }, set_organization},
    {"DefaultAccount", 8, "DefAcct", kOfUser, "Def Acct", 10, Kind::kText,
     [](const Subject& s) { return s.user->default_account(); }, set_default_account},
    {"AdminLevel", 2, "", kOfUser, "Admin", 9, Kind::kText, show_admin_level, set_admin_level},
    {"Comment", 3, "", kOfAssociation, "Comment", 20, Kind::kText,
     [](const Subject& s) { return s.association->comment(); }, set_comment},
    {"DefaultQOS", 8, "DefQOS", kOfAssociation, "Def QOS", 9, Kind::kText,
     [](const Subject& s) { return s.association->default_qos(); }, set_default_qos},
    {"Fairshare", 1, "Shares", kOfAssociation, "Share", 9, Kind::kNumber, show_shares, set_shares},
    {"Flags", 2, "", kOfAccount | kOfQos, "Flags", 20, Kind::kList, show_flags, set_flags},
    {"GraceTime", 3, "", kOfQos, "GraceTime", 10, Kind::kNumber,
     [](const Subject& s) { return full_duration(Seconds{s.qos->grace_seconds()}); }, set_grace_time},

    limit_row("GrpJobs", 4, "", kOfEither, "GrpJobs", 7, {L::GROUP, L::JOBS}),
    limit_row("GrpSubmitJobs", 4, "", kOfEither, "GrpSubmit", 9, {L::GROUP, L::SUBMITTED_JOBS}),
    limit_row("GrpTRES", 4, "", kOfEither, "GrpTRES", 13, {L::GROUP, L::TRES}),
    limit_row("GrpTRESMins", 8, "", kOfEither, "GrpTRESMins", 13, {L::GROUP, L::TRES_MINUTES}),
    limit_row("GrpTRESRunMins", 8, "", kOfEither, "GrpTRESRunMins", 13, {L::GROUP, L::TRES_RUN_MINUTES}),
    limit_row("GrpWall", 4, "", kOfEither, "GrpWall", 11, {L::GROUP, L::WALL_MINUTES}),
    limit_row("MaxJobs", 4, "", kOfAssociation, "MaxJobs", 7, {L::USER, L::JOBS}),
    limit_row("MaxJobsPerUser", 4, "MaxJobsPU", kOfQos, "MaxJobsPU", 9, {L::USER, L::JOBS}),
    limit_row("MaxJobsPerAccount", 9, "MaxJobsPA", kOfQos, "MaxJobsPA", 9, {L::ACCOUNT, L::JOBS}),
    limit_row("MaxSubmitJobs", 4, "", kOfAssociation, "MaxSubmit", 9, {L::USER, L::SUBMITTED_JOBS}),
    limit_row("MaxSubmitJobsPerUser", 4, "MaxSubmitJobsPU MaxSubmitPU", kOfQos, "MaxSubmitPU", 11,
              {L::USER, L::SUBMITTED_JOBS}),
    limit_row("MaxSubmitJobsPerAccount", 11, "MaxSubmitJobsPA MaxSubmitPA", kOfQos, "MaxSubmitPA", 11,
              {L::ACCOUNT, L::SUBMITTED_JOBS}),
    limit_row("MaxTRESPerJob", 4, "MaxTRESPJ", kOfEither, "MaxTRES", 13, {L::JOB, L::TRES}),
    limit_row("MaxTRESPerNode", 9, "MaxTRESPN", kOfEither, "MaxTRESPerNode", 14, {L::NODE, L::TRES}),
    limit_row("MaxTRESPerUser", 9, "MaxTRESPU", kOfQos, "MaxTRESPU", 13, {L::USER, L::TRES}),
    limit_row("MaxTRESPerAccount", 9, "MaxTRESPA MaxTRESPerAcct", kOfQos, "MaxTRESPA", 13, {L::ACCOUNT, L::TRES}),
    limit_row("MaxTRESMinsPerJob", 8, "MaxTRESMinsPJ", kOfEither, "MaxTRESMins", 13, {L::JOB, L::TRES_MINUTES}),
    limit_row("MaxTRESRunMinsPerUser", 16, "MaxTRESRunMinsPU", kOfQos, "MaxTRESRunMinsPU", 22,
              {L::USER, L::TRES_RUN_MINUTES}),
    limit_row("MaxTRESRunMinsPerAccount", 16, "MaxTRESRunMinsPA MaxTRESRunMinsPerAcct", kOfQos, "MaxTRESRunMinsPA", 22,
              {L::ACCOUNT, L::TRES_RUN_MINUTES}),
    limit_row("MaxWallDurationPerJob", 4, "", kOfEither, "MaxWall", 11, {L::JOB, L::WALL_MINUTES}),
    limit_row("MinTRESPerJob", 4, "", kOfQos, "MinTRES", 13, {L::JOB_MINIMUM, L::TRES}),

    limit_row("GrpCPUs", 4, "", kOfEither, "GrpCPUs", 8, {L::GROUP, L::TRES, kCpuTres}),
    limit_row("GrpCPUMins", 7, "", kOfEither, "GrpCPUMins", 11, {L::GROUP, L::TRES_MINUTES, kCpuTres}),
    limit_row("GrpCPURunMins", 7, "", kOfEither, "GrpCPURunMins", 13, {L::GROUP, L::TRES_RUN_MINUTES, kCpuTres}),
    limit_row("GrpMemory", 4, "", kOfEither, "GrpMem", 7, {L::GROUP, L::TRES, kMemoryTres}),
    limit_row("GrpNodes", 4, "", kOfEither, "GrpNodes", 8, {L::GROUP, L::TRES, kNodeTres}),
    limit_row("MaxCPUsPerJob", 4, "", kOfEither, "MaxCPUs", 8, {L::JOB, L::TRES, kCpuTres}),
    limit_row("MaxCPUsPerUser", 9, "MaxCPUsPU", kOfQos, "MaxCPUsPU", 9, {L::USER, L::TRES, kCpuTres}),
    limit_row("MaxCPUMinsPerJob", 7, "", kOfEither, "MaxCPUMins", 11, {L::JOB, L::TRES_MINUTES, kCpuTres}),
    limit_row("MaxNodesPerJob", 4, "", kOfEither, "MaxNodes", 8, {L::JOB, L::TRES, kNodeTres}),
    limit_row("MaxNodesPerUser", 10, "MaxNodesPU", kOfQos, "MaxNodesPU", 10, {L::USER, L::TRES, kNodeTres}),
    limit_row("MinCPUsPerJob", 4, "", kOfQos, "MinCPUs", 8, {L::JOB_MINIMUM, L::TRES, kCpuTres}),

    {"Preempt", 3, "", kOfQos, "Preempt", 10, Kind::kList,
     [](const Subject& s) { return join(s.qos->preempts(), ","); }, set_preempts},
    {"PreemptMode", 8, "", kOfQos, "PreemptMode", 11, Kind::kText, show_preempt_mode, set_preempt_mode},
    {"PreemptExemptTime", 8, "", kOfQos, "PreemptExemptTime", 19, Kind::kText, show_exempt_time, set_exempt_time},
    {"Priority", 3, "", kOfEither, "Priority", 10, Kind::kNumber, show_priority, set_priority},
    {"QOS", 1, "QosLevel", kOfAssociation, "QOS", 20, Kind::kList,
     [](const Subject& s) { return join(s.association->qos(), ","); }, set_qos_list},
    {"UsageFactor", 6, "", kOfQos, "UsageFactor", 11, Kind::kNumber, show_usage_factor, set_usage_factor},

    unsupported_row("DefaultWCKey", 8, "", kOfUser, "Def WCKey", 10),
    unsupported_row("WCKeys", 2, "", kOfUser, "WCKey", 10),
    unsupported_row("GrpJobsAccrue", 8, "", kOfEither, "GrpJobsAccrue", 13),
    unsupported_row("MaxJobsAccrue", 8, "", kOfAssociation, "MaxJobsAccrue", 13),
    unsupported_row("MaxJobsAccruePerUser", 8, "MaxJobsAccruePU", kOfQos, "MaxJobsAccruePU", 15),
    unsupported_row("MaxJobsAccruePerAccount", 15, "MaxJobsAccruePA", kOfQos, "MaxJobsAccruePA", 15),
    unsupported_row("MaxTRESRunMins", 8, "", kOfAssociation, "MaxTRESRunMins", 15),
    unsupported_row("MinPrioThreshold", 4, "", kOfEither, "MinPrioThres", 12),
    unsupported_row("LimitFactor", 6, "", kOfQos, "LimitFactor", 11),
    unsupported_row("UsageThreshold", 6, "", kOfQos, "UsageThres", 10),
    unsupported_row("Classification", 3, "", kOfCluster, "Class", 9),
    unsupported_row("Features", 3, "", kOfCluster, "Features", 20),
    unsupported_row("Federation", 3, "", kOfCluster, "Federation", 10),
    unsupported_row("FedState", 4, "", kOfCluster, "FedState", 12),
};

// With `whole`, only if the key is all of one of its spellings.
bool answers_to(const Attribute& attribute, std::string_view key, bool whole) {
  const auto fits = [&](std::string_view name) {
    return !name.empty() && abbreviates(key, name, whole ? name.size() : attribute.least);
  };
  if (fits(attribute.name)) return true;
  for (std::string_view rest = attribute.alias; !rest.empty();) {
    const std::string_view alias = rest.substr(0, rest.find(' '));
    if (fits(alias)) return true;
    rest.remove_prefix(std::min(rest.size(), alias.size() + 1));
  }
  return false;
}

}  // namespace

unsigned Subject::owners() const {
  return kOfCluster | (account != nullptr ? kOfAccount : 0U) | (user != nullptr ? kOfUser : 0U) |
         (association != nullptr ? kOfAssociation : 0U) | (qos != nullptr ? kOfQos : 0U);
}

std::string Attribute::text(const Subject& subject) const {
  if ((owners & subject.owners()) == 0 || kind == Kind::kUnsupported) return "";
  if (kind != Kind::kLimit) return get(subject);
  return format_limit(subject.qos != nullptr ? subject.qos->limits() : subject.association->limits(), limit);
}

Status Attribute::apply(Settable& records, const Term& term) const {
  if (kind == Kind::kUnsupported) return clears_value(term) ? Status() : fail("{} is not supported by Spur", name);
  if (kind == Kind::kIdentity) {
    return fail(Error{.message = fmt::format("Unknown option: {}", spelling_of(term)),
                      .cure = "use the keyword 'where' before a condition"});
  }
  Status done;
  if (kind == Kind::kLimit) {
    const bool of_qos = (records.owners & kOfQos) != 0;
    done = set_limit(*(of_qos ? records.qos.mutable_limits() : records.association.mutable_limits()), limit, term);
  } else {
    done = term.sign() == Term::EQUALS || kind == Kind::kList ? set(records, term) : fail("it takes neither += nor -=");
  }
  if (done) return {};
  const Error& why = done.error();
  return fail(
      Error{.message = fmt::format("Invalid value for {} ({})", term.key(), term.value().substr(0, kLongestQuotedTerm)),
            .cause = why.message,
            .cure = why.cure.empty() ? why.cause : why.cure});
}

std::span<const Attribute> all_attributes() { return kAttributes; }

const Attribute* find_attribute(std::string_view key, unsigned owners) {
  for (const bool whole : {true, false}) {
    for (const Attribute& attribute : kAttributes) {
      if ((attribute.owners & owners) != 0 && answers_to(attribute, key, whole)) return &attribute;
    }
  }
  return nullptr;
}

std::string spelling_of(const Term& term) {
  const std::string_view sign = term.sign() == Term::PLUS ? "+=" : term.sign() == Term::MINUS ? "-=" : "=";
  return fmt::format("{}{}{}", term.key(), sign, term.value()).substr(0, kLongestQuotedTerm);
}

}  // namespace spur
