// sacctmgr dump and sacctmgr load.
#include "base/file.hpp"
#include "base/text.hpp"
#include "cli/sacctmgr/account_listing.hpp"
#include "cli/sacctmgr/account_session.hpp"
#include "cli/sacctmgr/dump_file.hpp"
#include "syntax/keywords.hpp"

namespace spur::cli {
namespace {

constexpr std::size_t kLargestDump = 16U << 20U;

struct FileWords {
  std::optional<std::string> cluster;
  std::optional<std::string> file;
  bool clean = false;
  bool clean_qos = false;
};

// `first` is what a word without a key stands for, and a second one is the file.
Result<FileWords> read_file_words(TypedWords words, std::optional<std::string> FileWords::*first) {
  FileWords given;
  for (const std::string& word : words) {
    const Term term = read_term(word, "");
    const bool loads = first == &FileWords::file;
    if (loads && equal_ignoring_case(term.key().empty() ? term.value() : term.key(), "clean")) {
      given.clean = true;
      for (const std::string& what : split_list(term.key().empty() ? "" : term.value())) {
        const bool is_qos = abbreviates(what, "qos", 1);
        if (!is_qos && !abbreviates(what, "accounts", 1) && !abbreviates(what, "users", 1))
          return fail("Unknown option: {}", word);
        given.clean_qos |= is_qos;
      }
    } else if (abbreviates(term.key(), "Cluster", 2)) {
      given.cluster = term.value();
    } else if (term.key().empty() && !(given.*first)) {
      given.*first = term.value();
    } else if (abbreviates(term.key(), "File", 0) && !given.file) {
      given.file = term.value();
    } else {
      return fail("Unknown option: {}", word);
    }
  }
  return given;
}

Status add_removal_of_other_qos(AccountSession& session, pb::ChangeAccounts& change) {
  pb::ListAccounts query;
  query.set_without_users(true);
  const pb::AccountList list = SPUR_TRY(fetch_accounts(session.controller, query));
  std::set<std::string> others;
  for (const pb::Qos& qos : list.qos()) others.insert(qos.name());
  others.erase(std::string(kNormalQos));
  for (const pb::AccountEdit& edit : change.edits()) {
    if (edit.entity() == pb::AccountEdit::QOS) others.erase(to_lower(edit.set(0).value()));
  }
  const std::string names = "Names=" + join(others, ",");
  if (!others.empty())
    *change.add_edits() = SPUR_TRY(read_edit(pb::AccountEdit::REMOVE, pb::AccountEdit::QOS, {&names, 1}));
  return {};
}

}  // namespace

Status dump_accounts(AccountSession& session, TypedWords words) {
  const FileWords given = SPUR_TRY(read_file_words(words, &FileWords::cluster));
  const FetchedAccounts accounts(SPUR_TRY(fetch_accounts(session.controller, {})));
  const std::string& cluster = accounts.list.cluster();
  if (given.cluster && !equal_ignoring_case(*given.cluster, cluster)) {
    return fail(Error{.message = fmt::format("Cluster {} doesn't exist.", *given.cluster),
                      .cause = fmt::format("this cluster is named '{}'", cluster)});
  }
  const std::string path = given.file.value_or(fmt::format("./{}.cfg", cluster));
  if (!given.file && !session.settings.quiet)
    SPUR_CHECK(session.print(fmt::format(" No filename given, using {}.\n", path)));
  return write_file(path, write_dump(accounts.assoc_table, cluster), 0666);
}

Status load_accounts(AccountSession& session, TypedWords words) {
  const FileWords given = SPUR_TRY(read_file_words(words, &FileWords::file));
  if (!given.file) return fail("No filename given, specify one with file=''");
  const std::string text = SPUR_TRY(read_file(*given.file, kLargestDump));
  pb::ChangeAccounts change = SPUR_TRY(read_dump(text, given.cluster));
  change.set_clean(given.clean);
  if (given.clean_qos) SPUR_CHECK(add_removal_of_other_qos(session, change));
  SPUR_CHECK(make_change(session, change, " Nothing new added.\n"));
  return {};
}

}  // namespace spur::cli
