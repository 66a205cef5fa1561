#include "supervisor/log_reader.hpp"

#include <sys/inotify.h>

#include <array>
#include <filesystem>

#include "base/host.hpp"
#include "net/connection.hpp"
#include "supervisor/child.hpp"
#include "supervisor/log_file.hpp"
#include "syntax/file_pattern.hpp"

namespace spur::supervisor {
namespace {

// For what inotify does not tell: another machine's writes, a folder that has yet to be made, or a user at its limit.
constexpr Seconds kLookAtLogAgain{1};
// A file server's clock may be behind this node's, and make the job's own output look older than the job.
constexpr Seconds kLongestDoubt{10};

std::int64_t changed_ns(const struct stat& file) { return file.st_ctim.tv_sec * std::nano::den + file.st_ctim.tv_nsec; }

class LogReader {
 public:
  LogReader(Loop& loop, UniqueFd socket)
      : loop_(loop), link_(net::plain_connection(loop, std::move(socket))), timer_(loop) {
    link_->start({.on_frame = [this](std::string_view frame) { hear(frame); },
                  .on_close = [this](net::Closure /*closure*/) { loop_.stop(); },
                  .on_drained = [this] { ended_ ? loop_.stop() : proceed(); }});
  }

 private:
  void hear(std::string_view frame) {
    if (!offer_) {
      if (!net::decode(frame, offer_.emplace())) loop_.stop();
    } else if (request_) {
      request_->set_follow(false);
      proceed();
    } else if (net::decode(frame, request_.emplace())) {
      link_->send(pb::LogPiece());
      const Status ready = take_on_user();
      ready ? proceed() : end(ready);
    } else {
      loop_.stop();
    }
  }

  Status take_on_user() {
    const pb::JobRecord& job = offer_->job();
    // The user's groups as they are now: the job's may be one that they have since been taken out of.
    const std::optional<Account> account = find_account(job.uid());
    const std::string user = account ? account->name : std::to_string(job.uid());
    const gid_t group = account ? account->gid : job.gid();
    std::vector<gid_t> groups = SPUR_TRY(groups_of(user, group));
    SPUR_CHECK(become_user({.uid = job.uid(), .gid = group, .groups = std::move(groups)}));
    if (::geteuid() != job.uid()) return fail("only root can read it as user {}", user);
    path_ = std::filesystem::path(job.spec().work_dir()) / script_file(job, user, offer_->error());
    if (request_->follow()) changes_.reset(::inotify_init1(IN_NONBLOCK | IN_CLOEXEC));
    if (changes_) change_watch_.emplace(loop_, changes_.get());
    return {};
  }

  // One piece at a time, so that the link is heard in between.
  void proceed() {
    if (ended_ || !request_ || link_->backlog() > 0) return;
    const Result<bool> more = send_piece();
    if (!more) return end(fail(more.error()));
    if (!*more && !request_->follow()) return end({});
    timer_.after(*more ? Duration{0} : kLookAtLogAgain, [this] { proceed(); });
    if (*more || !change_watch_) return;
    change_watch_->when_readable([this] {
      std::array<char, 4096> events{};
      while (::read(changes_.get(), events.data(), events.size()) > 0) continue;
      proceed();
    });
  }

  // Returns whether there may be more at once.
  Result<bool> send_piece() {
    if (!file_) {
      const Status opened = open();
      if (!opened && opened.error().system_error == ENOENT && request_->follow()) return false;
      SPUR_CHECK(opened);
    }
    if (!placed_) {
      if (SPUR_TRY(awaits_emptying())) return false;
      SPUR_CHECK(go_to_start());
    }
    if (!request_->follow()) SPUR_CHECK(file_->stop_at_present_end());
    const pb::LogPiece piece = SPUR_TRY(file_->next());
    if (!piece.data().empty()) {
      link_->send(piece);
    } else if (file_->is_replaced()) {
      file_.reset();
    } else {
      return false;
    }
    return true;
  }

  // Each watch is set before the look that it follows up.
  Status open() {
    const int folder = ::inotify_add_watch(changes_.get(), path_.parent_path().c_str(), IN_CREATE | IN_MOVED_TO);
    file_ = SPUR_TRY(LogFile::open(path_));
    ::inotify_rm_watch(changes_.get(), folder);
    ::inotify_add_watch(changes_.get(), path_.c_str(), IN_MODIFY | IN_ATTRIB | IN_MOVE_SELF);
    return {};
  }

  // Between a job's start and its script's, the file still has what an earlier job or attempt wrote.
  Result<bool> awaits_emptying() {
    if (!request_->follow() || offer_->appends() || Clock::now() > doubt_ends_) return false;
    const std::int64_t changed = changed_ns(SPUR_TRY(file_->status()));
    if (!first_seen_ns_) first_seen_ns_ = changed;
    return changed < offer_->not_before_ns() && changed == *first_seen_ns_;
  }

  Status go_to_start() {
    placed_ = true;
    if (!request_->has_from()) {
      return request_->has_last_lines() ? file_->go_to_last(request_->last_lines(), request_->last_bytes()) : Status();
    }
    if (offer_->appends() || request_->from().attempt() == offer_->job().attempt()) file_->go_to(request_->from());
    return {};
  }

  void end(const Status& outcome) {
    ended_ = true;
    pb::LogPiece piece;
    piece.set_last(true);
    if (!outcome) piece.set_failure(outcome.error().message);
    piece.set_missing(!outcome && outcome.error().system_error == ENOENT);
    link_->send(piece);
    if (link_->backlog() == 0) loop_.stop();
  }

  using Clock = std::chrono::steady_clock;

  Loop& loop_;
  std::unique_ptr<net::Connection> link_;
  Timer timer_;
  std::optional<pb::LogOffer> offer_;
  std::optional<pb::ReadLog> request_;
  std::filesystem::path path_;
  std::optional<LogFile> file_;
  UniqueFd changes_;
  std::optional<Watch> change_watch_;
  const Clock::time_point doubt_ends_ = Clock::now() + kLongestDoubt;
  std::optional<std::int64_t> first_seen_ns_;
  bool placed_ = false;
  bool ended_ = false;
};

}  // namespace

int run_log_reader() {
  ::dup2(STDIN_FILENO, STDERR_FILENO);  // Or a library's complaint would break into the link.
  Loop loop;
  LogReader reader(loop, UniqueFd(STDOUT_FILENO));
  loop.run();
  return 0;
}

}  // namespace spur::supervisor
