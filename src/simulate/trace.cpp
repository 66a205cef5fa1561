#include "simulate/trace.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "simulate/sacct_trace.hpp"
#include "simulate/swf_trace.hpp"
#include "syntax/hostlist.hpp"
#include "syntax/tres.hpp"

namespace spur::simulate {
namespace {

template <class Reader>
Result<Trace> read_lines(std::string_view name, std::string_view text) {
  TraceBuilder trace;
  Reader reader;
  std::size_t number = 0;
  for (const std::string_view line : split(text, '\n')) {
    ++number;
    // A spreadsheet saves an empty row as its separators.
    if (line.find_first_not_of(" \t\r,;|") == std::string_view::npos) continue;
    if (const Status read = reader.read_line(trim(line), trace); !read) {
      return fail_in(fmt::format("{}:{}", name, number), read.error());
    }
  }
  return std::move(trace).finish();
}

}  // namespace

std::size_t Trace::components_at(std::size_t first) const {
  const std::size_t plus = jobs[first].id.find('+');
  if (plus == std::string::npos) return 1;
  const std::string_view leader = std::string_view(jobs[first].id).substr(0, plus + 1);
  std::size_t end = first + 1;
  while (end < jobs.size() && jobs[end].id.starts_with(leader) && jobs[end].submitted == jobs[first].submitted) ++end;
  return end - first;
}

Result<Trace> read_trace(std::string_view name, std::string_view text) {
  if (text.find('\0') != std::string_view::npos) {
    return fail(Error{.message = fmt::format("{} is not plain text", name),
                      .cure = "unpack it if it is compressed, or save it as UTF-8"});
  }
  const std::string plain = without_windows_marks(text);
  const std::string_view from_first_line = trim(plain);
  if (from_first_line.empty()) return fail("{} is empty", name);
  const bool is_swf = SwfReader::recognises(from_first_line.substr(0, from_first_line.find('\n')));
  return is_swf ? read_lines<SwfReader>(name, plain) : read_lines<SacctReader>(name, plain);
}

Status TraceBuilder::add(TraceJob job, const Submitter& submitter, std::string_view tres) {
  auto request = requests_.find(tres);
  if (request == requests_.end()) {
    trace_.requests.push_back(SPUR_TRY(parse_tres_list(tres)));
    request = requests_.emplace(tres, requests_.size()).first;
  }
  const auto [known, is_new] = submitters_.try_emplace(
      fmt::format("{}|{}|{}|{}", submitter.user, submitter.account, submitter.qos, submitter.partitions),
      submitters_.size());
  if (is_new) trace_.submitters.push_back(submitter);
  job.request = request->second;
  job.submitter = known->second;
  trace_.jobs.push_back(std::move(job));
  return {};
}

Trace TraceBuilder::finish() && {
  std::vector<TraceJob>& jobs = trace_.jobs;
  std::sort(jobs.begin(), jobs.end(), [](const TraceJob& a, const TraceJob& b) {
    if (a.submitted != b.submitted) return a.submitted < b.submitted;
    return a.id != b.id ? host_before(a.id, b.id) : a.run_time > b.run_time;
  });
  // Listings of two periods both have the jobs that span them.
  const auto is_repeat = [](const TraceJob& a, const TraceJob& b) {
    return a.id == b.id && a.submitted == b.submitted;
  };
  jobs.erase(std::unique(jobs.begin(), jobs.end(), is_repeat), jobs.end());
  return std::move(trace_);
}

}  // namespace spur::simulate
