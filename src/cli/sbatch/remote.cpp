#include "cli/sbatch/remote.hpp"
#include "client/own_context.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "base/file.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "cli/sbatch/batch_script.hpp"
#include "cli/sbatch/remote_files.hpp"
#include "cli/sbatch/remote_place.hpp"
#include "cli/sbatch/remote_scripts.hpp"
#include "cli/sbatch/sbatch_options.hpp"
#include "model/job_state.hpp"

namespace spur::cli {
namespace {

struct RemoteRequest {
  std::optional<std::string> place;
  FarSubmission submission;
  std::vector<std::string> operands;
  bool inquires = false;
  bool test_only = false;
};

std::string spelled_in_full(const OptionSyntax& row, const std::string& value) {
  const bool has_value = !value.empty() || (!row.value.empty() && !row.value.starts_with('['));
  return fmt::format("--{}{}{}", row.name, has_value ? "=" : "", value);
}

void take_remote_option(const OptionSyntax& row, const std::string& value, RemoteRequest& request) {
  FarSubmission& submission = request.submission;
  const std::pair<std::string_view, bool*> kept_here[] = {
      {"follow", &submission.follow}, {"parsable", &submission.parsable}, {"quiet", &submission.quiet},
      {"wait", &submission.wait},     {"help", &request.inquires},        {"usage", &request.inquires},
      {"version", &request.inquires}, {"json", &submission.json}};
  for (const auto& [name, flag] : kept_here) {
    if (name != row.name) continue;
    *flag = true;
    return;
  }
  request.test_only = request.test_only || row.name == "test-only";
  if (row.name == "remote") {
    request.place = value;
  } else {
    submission.words.push_back(spelled_in_full(row, value));
  }
}

// What each option means, and whether it is supported, is for the far side to say.
Result<RemoteRequest> scan_remote_request(const Invocation& invocation) {
  std::vector<OptionSyntax> table = SbatchSources::syntax();
  for (OptionSyntax& row : table) row.support = Support::kWorks;
  std::vector<ComponentWords> components =
      SPUR_TRY(scan_components(JobCommand::kSbatch, table, invocation.words, own_context()));
  RemoteRequest request{.submission = {.native = invocation.native}};
  for (const ComponentWords& component : components) {
    if (&component != &components.front()) request.submission.words.emplace_back(":");
    for (const GivenOption& given : component.options) take_remote_option(table[given.row], given.value, request);
  }
  request.operands = std::move(components.back().operands);
  return request;
}

Result<std::filesystem::path> script_within(const std::filesystem::path& folder, const std::string& name) {
  const std::filesystem::path script = SPUR_TRY(read_script(name)).path;
  std::error_code ignored;
  const std::filesystem::path within =
      (std::filesystem::weakly_canonical(script.parent_path(), ignored) / script.filename()).lexically_relative(folder);
  if (!within.empty() && *within.begin() != "..") return within;
  return fail(Error{.message = fmt::format("{} is not in the current folder", name),
                    .cause = "--remote copies that folder, and nothing else",
                    .cure = "move the script here, or give it as standard input"});
}

Result<int> run_to_its_end(const Process::Start& start) {
  return shell_status(exit_from_wait_status(SPUR_TRY(Process::start_in_foreground(start)).reap()));
}

Status copy_listed(const RemotePlace& place, const std::filesystem::path& script,
                   const std::filesystem::path& scratch) {
  std::vector<std::string> files = SPUR_TRY(files_to_copy(scratch));
  if (!script.empty()) files.push_back("." / script);  // It may be ignored.
  SPUR_CHECK(write_file(scratch / "files", join(files, {"\0", 1}), 0600));
  // A far link to a folder is followed, not replaced. Times are compared to the nanosecond, or a file that was changed
  // within a second of the last copy might be passed over.
  const int status = SPUR_TRY(run_to_its_end(
      {.command = {"rsync", "--links", "--perms", "--times", "--keep-dirlinks", "--modify-window=-1", "--compress",
                   "--from0", "--files-from=" + (scratch / "files").string(), "--rsh=ssh -T",
                   "--rsync-path=" + far_command(script_to_receive(place.folder)), "--", ".", place.for_rsync()}}));
  if (status == 0) return {};
  return fail(Error{.message = fmt::format("Could not copy this folder to {}:{}", place.for_ssh(), place.folder),
                    .cause = fmt::format("rsync ended with status {}, and nothing was submitted", status)});
}

Status copy_folder(const RemotePlace& place, const std::filesystem::path& script) {
  std::error_code error;
  std::string scratch = std::filesystem::absolute(std::filesystem::temp_directory_path(error), error) / "spur-XXXXXX";
  if (::mkdtemp(scratch.data()) == nullptr) return fail_errno(scratch);
  Status copied = copy_listed(place, script, scratch);
  std::filesystem::remove_all(scratch, error);
  return copied;
}

Result<int> submit_remotely(RemoteRequest request) {
  SPUR_CHECK(check_manner(request.submission.follow, request.submission.json, request.test_only));
  std::error_code error;
  const std::filesystem::path here = std::filesystem::current_path(error);
  if (error) return fail("getcwd failed: {}", error.message());
  const RemotePlace place = SPUR_TRY(read_remote_place(*request.place, here.filename().native()));

  std::vector<std::string>& words = request.submission.words;
  const auto is_wrap = [](const std::string& word) { return word.starts_with("--wrap="); };
  const bool reads_input = request.operands.empty() && std::none_of(words.begin(), words.end(), is_wrap);
  std::filesystem::path script;
  if (!request.operands.empty()) {
    script = SPUR_TRY(script_within(here, request.operands.front()));
    request.operands.front() = script.native().starts_with('-') || script == ":" ? "." / script : script;
    words.insert(words.end(), request.operands.begin(), request.operands.end());
  }
  SPUR_CHECK(copy_folder(place, script));
  // Without -n, ssh would use up the input of a loop that this command stands in.
  return run_to_its_end({.command = {"ssh", reads_input ? "-T" : "-nT", "--", place.for_ssh(),
                                     far_command(script_to_submit(place.folder, request.submission))},
                         .output = STDOUT_FILENO});
}

}  // namespace

std::optional<Result<int>> submit_if_remote(const Invocation& invocation) {
  const auto may_be_it = [](const std::string& word) { return word.starts_with("--rem"); };
  if (std::none_of(invocation.words.begin(), invocation.words.end(), may_be_it)) return std::nullopt;
  Result<RemoteRequest> request = scan_remote_request(invocation);
  if (!request || !request->place || request->inquires) return std::nullopt;
  return submit_remotely(std::move(*request));
}

}  // namespace spur::cli
