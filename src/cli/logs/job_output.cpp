#include "cli/logs/job_output.hpp"

#include <map>

#include "base/file.hpp"
#include "cli/logs/json_lines.hpp"
#include "cli/terminal/progress_line.hpp"
#include "cli/wait/job_news.hpp"
#include "cli/wait/job_wait.hpp"
#include "model/job_state.hpp"
#include "syntax/job_ids.hpp"

namespace spur::cli {
namespace {

class OutputPrinter {
 public:
  OutputPrinter(const Invocation& invocation, ControllerClient& client, const OutputChoice& choice)
      : invocation_(invocation), client_(client), choice_(choice) {}

  Result<int> print(const pb::JobSelector& named) {
    std::optional<pb::JobSelector> single;
    std::map<std::uint32_t, std::uint32_t> records;  // By task; 0 for one that has no record of its own yet.
    SPUR_CHECK(visit_records(client_, named, [&](const pb::JobRecord& job) {
      if (!job.has_array() || job.array().job() != named.job()) {
        single = whole_job(job.has_het() ? job.het().leader() : job.id());
      } else if (job.array().has_task()) {
        records[job.array().task()] = job.id();
      } else if (choice_.follow && !has_ended(job.state())) {
        for (const std::uint32_t task : IndexSet(job.array().waiting()).indexes()) records.emplace(task, 0);
      }
    }));
    Status printed = fail(Error{.code = Errc::kBusy});
    if (single) {
      printed = print_one(*single, *single);
    } else if (!records.empty()) {
      printed = print_tasks(named.job(), records);
    }
    if (!printed && printed.error().code != Errc::kBusy) return fail(printed.error());
    if (!printed) {
      print_hint(invocation_, fmt::format("job {} {}", format_job_id(named),
                                          choice_.follow ? "ended without having started" : "has not started"));
    }
    return status_;
  }

 private:
  // One task's trouble does not hide the others' output.
  Status print_tasks(std::uint32_t array, const std::map<std::uint32_t, std::uint32_t>& records) {
    Status any_started = fail(Error{.code = Errc::kBusy});
    for (const auto& [index, record] : records) {
      const pb::JobSelector task = one_task(array, index);
      if (records.size() > 1) heading_ = fmt::format("==> {} <==", format_job_id(task));
      Status printed = print_one(task, record != 0 ? whole_job(record) : task);
      if (!printed && printed.error().code == Errc::kBusy) continue;
      any_started = {};
      if (printed) continue;
      if (records.size() == 1 || printed.error().code == Errc::kDenied || printed.error().system_error != 0) {
        return printed;
      }
      print_error(invocation_, fail_in(format_job_id(task), printed.error()).value());
      status_ = 1;
    }
    return any_started;
  }

  Status print_one(const pb::JobSelector& job, const pb::JobSelector& record) {
    JsonLines json(format_job_id(job));
    const auto on_data = [&](std::string_view data) {
      notice_.wipe();
      return choice_.json ? write_all(STDOUT_FILENO, json.add(data)) : write(data);
    };
    const auto on_trouble = [this](const Error& trouble) {
      notice_.wipe();
      print_hint(invocation_, describe(trouble));
    };
    const auto on_change = [&](bool pending) { pending ? show_pending(job) : notice_.wipe(); };
    JobLog log(client_, record, choice_, {.on_data = on_data, .on_trouble = on_trouble, .on_change = on_change});
    Status read = choice_.follow ? log.follow(job) : log.show();
    notice_.wipe();
    SPUR_CHECK(write_all(STDOUT_FILENO, json.finish()));
    return read;
  }

  // Not if the output goes elsewhere, as the command is then likely to be in the background.
  void show_pending(const pb::JobSelector& job) {
    if (in_line_ || !Screen::of(STDOUT_FILENO).is_terminal) return;
    notice_.show(0, 0, fmt::format("job {} is pending", format_job_id(job)));
  }

  Status write(std::string_view data) {
    if (!heading_.empty()) {
      const std::string line = Screen::of(STDOUT_FILENO).paint(Tone::kStrong, std::exchange(heading_, {}));
      SPUR_CHECK(write_all(STDOUT_FILENO, fmt::format("{}{}\n", in_line_ ? "\n" : "", line)));
    }
    in_line_ = !data.ends_with('\n');
    return write_all(STDOUT_FILENO, data);
  }

  const Invocation& invocation_;
  ControllerClient& client_;
  const OutputChoice& choice_;
  ProgressLine notice_;
  std::string heading_;  // To go before the next data.
  bool in_line_ = false;
  int status_ = 0;
};

}  // namespace

Result<int> print_output(const Invocation& invocation, ControllerClient& client, const pb::JobSelector& job,
                         const OutputChoice& choice) {
  return OutputPrinter(invocation, client, choice).print(job);
}

Result<int> follow_to_end(const Invocation& invocation, ControllerClient& client, std::uint32_t job) {
  OutputChoice choice;
  choice.follow = true;
  if (const Result<int> printed = print_output(invocation, client, whole_job(job), choice); !printed) {
    print_hint(invocation, "its output cannot be shown: " + describe(printed.error()));
  }
  return SPUR_TRY(await_outcomes(client, {whole_job(job)}, false, print_outcome)).front().status;
}

}  // namespace spur::cli
