#include "node/run_folder.hpp"

#include <sys/stat.h>

#include "base/file.hpp"
#include "node/kernel_files.hpp"

namespace spur {

Status RunFolder::claim(const pb::Claim& claim) const {
  // The job's user passes through to the script, and can list nothing.
  if (::mkdir(path_.c_str(), 0711) != 0) return fail_errno(path_);
  Status written = write_file(record_path(), claim.SerializeAsString(), 0600);
  if (!written) remove();
  return written;
}

Status RunFolder::append(const pb::Claim& more) const {
  const UniqueFd record = SPUR_TRY(open_file(record_path(), O_WRONLY));
  const off_t end = ::lseek(record.get(), 0, SEEK_END);
  const Status written = write_all(record.get(), more.SerializeAsString());
  if (written) return {};
  if (::ftruncate(record.get(), end) != 0) return fail_errno(record_path());
  return fail_in(record_path(), written.error());
}

std::optional<pb::Claim> RunFolder::read() const {
  constexpr std::size_t kLimit = 1U << 30U;
  pb::Claim claim;
  // What comes before a torn end still counts, but the tear may have taken the news that the run had begun.
  if (!claim.ParseFromString(read_file(record_path(), kLimit).value_or(""))) claim.set_begun(true);
  if (claim.supervisor().empty()) return std::nullopt;
  return claim;
}

void RunFolder::remove() const {
  ::unlink(record_path().c_str());
  if (::rmdir(path_.c_str()) == 0) return;
  for (const FolderEntry& entry : list_folder(path_)) ::unlink((path_ + "/" + entry.name).c_str());
  ::rmdir(path_.c_str());
}

bool RunFolder::is_gone() const { return ::access(record_path().c_str(), F_OK) != 0 && errno == ENOENT; }

Status RunFolder::save_key(StepId step, std::string_view key) const { return write_file(key_path(step), key, 0600); }

std::optional<std::string> RunFolder::key(StepId step) const {
  constexpr std::size_t kLimit = 1024;
  Result<std::string> key = read_file(key_path(step), kLimit);
  if (!key || key->empty()) return std::nullopt;
  return std::move(*key);
}

void RunFolder::void_key(StepId step) const { ::unlink(key_path(step).c_str()); }

std::string RunFolder::key_path(StepId step) const { return fmt::format("{}/key.{}", path_, number(step)); }

}  // namespace spur
