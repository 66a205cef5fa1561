#include "views/table/sorted_rows.hpp"

#include <unistd.h>

#include <sys/resource.h>
#include <algorithm>
#include <cstring>
#include <limits>
#include <queue>

namespace spur {
namespace {

constexpr std::size_t kPartBytes = 64U << 10U;

struct RowSizes {
  std::uint32_t key = 0;
  std::uint32_t text = 0;
};

RowSizes sizes_at(const char* row) {
  RowSizes sizes;
  std::memcpy(&sizes, row, sizeof sizes);
  return sizes;
}

std::string_view key_at(const char* row) { return {row + sizeof(RowSizes), sizes_at(row).key}; }
std::string_view text_at(const char* row) { return {key_at(row).end(), sizes_at(row).text}; }
std::string_view whole_row_at(const char* row) { return {row, text_at(row).end()}; }

// The kernel kills a process that writes past its limit.
bool may_have_file_of(off_t size) {
  rlimit limit{};
  return ::getrlimit(RLIMIT_FSIZE, &limit) == 0 && std::cmp_less_equal(size, limit.rlim_cur);
}

// This reads the rows of one run back from the file, a part at a time.
class RunReader {
 public:
  RunReader(int file, off_t begin, off_t end) : file_(file), next_(begin), end_(end) {}

  // The row holds until the next call. It is null after the last.
  Result<const char*> next_row() {
    if (at_ == buffer_.size() && next_ == end_) return nullptr;
    SPUR_CHECK(fetch(sizeof(RowSizes)));
    const RowSizes sizes = sizes_at(&buffer_[at_]);
    const std::size_t size = sizeof sizes + sizes.key + sizes.text;
    SPUR_CHECK(fetch(size));
    return &buffer_[std::exchange(at_, at_ + size)];
  }

 private:
  Status fetch(std::size_t wanted) {
    if (buffer_.size() - at_ >= wanted) return {};
    buffer_.erase(0, std::exchange(at_, 0));
    const std::size_t had = buffer_.size();
    const std::size_t more = std::min<std::size_t>(std::max(wanted, kPartBytes / 4), end_ - next_);
    buffer_.resize(had + more);
    if (std::cmp_not_equal(::pread(file_, &buffer_[had], more, next_), more)) return fail_errno("a temporary file");
    next_ += static_cast<off_t>(more);
    return {};
  }

  int file_;
  off_t next_;
  off_t end_;
  std::string buffer_;
  std::size_t at_ = 0;
};

}  // namespace

void SortedRows::add(std::string_view key, std::string_view text) {
  if (rows_.size() >= run_bytes_) save_run();
  // Pages that are never written cost nothing, while growing step by step would touch each twice.
  if (rows_.size() > kPartBytes && rows_.capacity() < kUsualRunBytes) rows_.reserve(kUsualRunBytes + kPartBytes);
  starts_.push_back(rows_.size());
  const RowSizes sizes{static_cast<std::uint32_t>(key.size()), static_cast<std::uint32_t>(text.size())};
  rows_.append(reinterpret_cast<const char*>(&sizes), sizeof sizes).append(key).append(text);
}

void SortedRows::sort_rows() {
  const auto by_key = [this](std::size_t a, std::size_t b) { return key_at(&rows_[a]) < key_at(&rows_[b]); };
  if (!std::is_sorted(starts_.begin(), starts_.end(), by_key)) std::stable_sort(starts_.begin(), starts_.end(), by_key);
}

// Where there is no room for the file, the rest of the rows stay in memory.
void SortedRows::save_run() {
  if (std::FILE* made = file_ ? nullptr : std::tmpfile()) file_.reset(made, std::fclose);
  sort_rows();
  const auto is_written = [this](std::size_t start) {
    const std::string_view row = whole_row_at(&rows_[start]);
    return std::fwrite(row.data(), row.size(), 1, file_.get()) == 1;
  };
  const off_t begin = runs_.empty() ? 0 : runs_.back().end;
  const off_t end = begin + std::ssize(rows_);
  if (!file_ || !may_have_file_of(end) || !std::all_of(starts_.begin(), starts_.end(), is_written) ||
      std::fflush(file_.get()) != 0) {
    run_bytes_ = std::numeric_limits<std::size_t>::max();
    return;
  }
  runs_.push_back({begin, end});
  rows_.clear();
  starts_.clear();
}

Status SortedRows::append_to(std::string& output, const PrintPart& print) {
  sort_rows();
  std::vector<RunReader> readers;
  readers.reserve(runs_.size());
  for (const Run& run : runs_) readers.emplace_back(::fileno(file_.get()), run.begin, run.end);

  // The rows in memory are the last run. Each run's next row waits here, behind its key and the run's number.
  using Next = std::tuple<std::string_view, std::size_t, const char*>;
  std::priority_queue<Next, std::vector<Next>, std::greater<>> next;
  auto in_memory = starts_.begin();
  const auto advance = [&](std::size_t run) -> Status {
    const char* row = nullptr;
    if (run < readers.size()) row = SPUR_TRY(readers[run].next_row());
    if (run == readers.size() && in_memory != starts_.end()) row = &rows_[*in_memory++];
    if (row != nullptr) next.emplace(key_at(row), run, row);
    return {};
  };
  for (std::size_t run = 0; run <= readers.size(); ++run) SPUR_CHECK(advance(run));
  while (!next.empty()) {
    const auto [key, run, row] = next.top();
    next.pop();
    output += text_at(row);
    if (output.size() >= kPartBytes) {
      print(output);
      output.clear();
    }
    SPUR_CHECK(advance(run));
  }
  return {};
}

}  // namespace spur
