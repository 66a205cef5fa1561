#include "cli/srun/redirection.hpp"

#include <sys/stat.h>
#include <sys/sysmacros.h>

#include <filesystem>

#include "base/file.hpp"
#include "base/text.hpp"
#include "syntax/file_pattern.hpp"

namespace spur::cli {
namespace {

bool is_null_device(int fd) {
  struct stat file {};
  return ::fstat(fd, &file) == 0 && S_ISCHR(file.st_mode) && file.st_rdev == makedev(1, 3);
}

class Redirector {
 public:
  Redirector(const StepLayout& layout, std::size_t part, pb::StepLaunch& launch, LocalStreams& streams)
      : layout_(layout), part_(part), launch_(launch), streams_(streams) {}

  Status lead_input(const std::string& mode) {
    pb::Redirection& input = *launch_.mutable_input();
    int source = STDIN_FILENO;
    if (choose(mode, input) && input.kind() == pb::Redirection::CLIENT)
      source = SPUR_TRY(open(name_for(mode, std::nullopt), O_RDONLY));
    if (input.kind() == pb::Redirection::CLIENT && is_null_device(source)) input.set_kind(pb::Redirection::NOWHERE);
    if (input.kind() != pb::Redirection::CLIENT) {
      streams_.parts_without_input.insert(part_);
      return {};
    }
    const std::optional<std::uint32_t> rank = input.has_only_rank() ? std::optional(input.only_rank()) : std::nullopt;
    if (streams_.input >= 0 && (streams_.input != source || streams_.input_rank != rank)) {
      return fail(Error{.message = "The components of a step cannot read different inputs through srun",
                        .cure = "give each task its own file, as in --input=in.%t"});
    }
    streams_.input = source;
    streams_.input_rank = rank;
    return {};
  }

  Status lead_output(const std::string& mode, pb::Redirection& output, Outlet& outlet) {
    if (!choose(mode, output)) return {};
    const int flags = O_WRONLY | O_CREAT | O_APPEND | (launch_.append() ? 0 : O_TRUNC);
    if (output.kind() == pb::Redirection::CLIENT) {
      const int file = SPUR_TRY(open(name_for(mode, std::nullopt), flags));
      for (const std::uint32_t rank : ranks()) outlet.own[rank] = file;
    } else if (streams_.label) {
      // On a node, tasks write straight to their files, and nothing is there to label their lines.
      output.set_kind(pb::Redirection::CLIENT);
      for (const std::uint32_t rank : ranks()) outlet.own[rank] = SPUR_TRY(open(name_for(mode, rank), flags));
    }
    return {};
  }

 private:
  std::vector<std::uint32_t> ranks() const {
    std::vector<std::uint32_t> all;
    for (const StepLayout::Node& node : layout_.nodes()) {
      if (node.part == part_) all.insert(all.end(), node.ranks.begin(), node.ranks.end());
    }
    return all;
  }

  // Returns whether the mode names files. A number that is no rank does.
  bool choose(const std::string& mode, pb::Redirection& redirection) const {
    if (mode.empty() || equal_ignoring_case(mode, "all")) return false;
    if (equal_ignoring_case(mode, "none") || mode == "/dev/null") {
      redirection.set_kind(pb::Redirection::NOWHERE);
      return false;
    }
    if (const auto rank = to_integer<std::uint32_t>(mode); rank && *rank < layout_.ranks()) {
      redirection.set_only_rank(*rank);
      return false;
    }
    if (names_task_or_node(mode)) {
      redirection.set_kind(pb::Redirection::FILES);
      redirection.set_pattern(mode);
    }
    return true;
  }

  std::string name_for(const std::string& pattern, std::optional<std::uint32_t> rank) const {
    const pb::StepGrant& grant = layout_.first();
    const std::string user = user_name(grant.job().uid());
    PatternValues values{.job = grant.job(), .user = user, .step = StepId{grant.step().id()}, .rank = rank};
    if (rank) {
      values.node_index = static_cast<std::uint32_t>(layout_.node_of(*rank));
      values.node = layout_.nodes()[*values.node_index].name;
    }
    return std::filesystem::path(launch_.work_dir()) / expand_pattern(pattern, values);
  }

  // Streams that name the same file share its descriptor.
  Result<int> open(const std::string& path, int flags) {
    if (const auto known = streams_.files.find({path, flags}); known != streams_.files.end())
      return known->second.get();
    std::error_code shown_by_open;
    if ((flags & O_CREAT) != 0) {
      std::filesystem::create_directories(std::filesystem::path(path).parent_path(), shown_by_open);
    }
    Result<UniqueFd> file = open_file(path, flags | O_NOCTTY, 0666);
    if (!file) return fail_in("Could not open file", file.error());
    return (streams_.files[{path, flags}] = std::move(*file)).get();
  }

  const StepLayout& layout_;
  std::size_t part_;
  pb::StepLaunch& launch_;
  LocalStreams& streams_;
};

}  // namespace

Status redirect(const SrunOptions& options, const StepLayout& layout, std::size_t part, pb::StepLaunch& launch,
                LocalStreams& streams) {
  const pb::JobSpec& spec = options.asked();
  launch.set_append(spec.open_mode() == pb::OPEN_APPEND);
  Redirector redirector(layout, part, launch, streams);

  const std::optional<pb::WindowSize> window = options.pty ? window_size() : std::nullopt;
  if (window) {
    *launch.mutable_terminal() = *window;
    streams.raw_terminal = streams.unbuffered = true;
  }
  const auto or_terminal = [&](const std::string& mode) { return window && mode.empty() ? "0" : mode; };
  SPUR_CHECK(redirector.lead_input(or_terminal(spec.input())));
  SPUR_CHECK(redirector.lead_output(or_terminal(spec.output()), *launch.mutable_output(), streams.outlets[0]));
  const std::string error = or_terminal(spec.has_error() ? spec.error() : spec.output());
  return redirector.lead_output(error, *launch.mutable_error(), streams.outlets[1]);
}

}  // namespace spur::cli
