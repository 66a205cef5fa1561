// sacctmgr's words and files. The controller reads their values, so what the command accepts is applied as it would be.
#include "accounts/edits.hpp"
#include "accounts/validate.hpp"
#include "cli/sacctmgr/account_words.hpp"
#include "cli/sacctmgr/dump_file.hpp"
#include "targets.hpp"

namespace spur::fuzz {
namespace {

constexpr const char* kCluster = "c";
constexpr const char* kSmallDump =
    "QOS - 'high':Priority=10:MaxTRESPerUser=gres/gpu:a100=2,mem=1G:Preempt='normal':Flags=DenyOnLimit\n"
    "Cluster - 'c':Fairshare=1:QOS='normal'\nParent - 'root'\n"
    "Account - 'lab':Description='A lab':GrpTRES=cpu=8:MaxWallDurationPerJob=1:30:00 # c\n"
    "Parent - 'lab'\nUser - 'ann':DefaultAccount='lab':Coordinator='lab':QOS='+high':Partition='p'\n";

bool apply_edits(const pb::ChangeAccounts& request, AssocTable& assoc_table, pb::Counters& counters) {
  Transaction transaction(assoc_table, counters, kCluster);
  if (!is_accepted(make_edits(transaction, request)) || !is_accepted(validate(transaction))) return false;
  transaction.keep();
  counters = transaction.counters();
  return true;
}

bool load_dump(std::string_view text, AssocTable& assoc_table, pb::Counters& counters) {
  const Result<pb::ChangeAccounts> request = cli::read_dump(text, kCluster);
  return is_accepted(request) && apply_edits(*request, assoc_table, counters);
}

bool read_account_dump(std::string_view input) {
  AssocTable assoc_table;
  pb::Counters counters;
  if (!load_dump(input, assoc_table, counters)) return false;
  cli::write_dump(assoc_table, kCluster);
  return true;
}

// A digit for the verb and one for the entity, and then the words.
bool read_account_words(std::string_view input) {
  if (input.size() < 2) return false;
  const auto verb = static_cast<pb::AccountEdit::Verb>(static_cast<unsigned char>(input[0]) % 3);
  const auto entity = static_cast<pb::AccountEdit::Entity>(static_cast<unsigned char>(input[1] - '0') % 5);
  const std::vector<std::string> words = words_in(input.substr(2));
  cli::read_listing_words(kOfAssociation, words);
  const Result<pb::AccountEdit> edit = cli::read_edit(verb, entity, words);
  if (!is_accepted(edit)) return false;
  pb::ChangeAccounts request;
  *request.add_edits() = *edit;
  AssocTable assoc_table;
  pb::Counters counters;
  SPUR_ASSERT(load_dump(kSmallDump, assoc_table, counters));
  return apply_edits(request, assoc_table, counters);
}

}  // namespace

std::vector<Target> account_targets() {
  return {
      {"account-dump", read_account_dump, {kSmallDump}},
      {"account-words",
       read_account_words,
       {"00vision parent=lab GrpTRESMins=gres/gpu=100 Fairshare=parent",
        "11where name=ann set MaxJobs=4 QOS-=high AdminLevel=Operator",
        "12high set UsageFactor=0.5 GraceTime=60 MaxWall=1-0 PreemptMode=requeue", "21ann account=lab"}},
  };
}

}  // namespace spur::fuzz
