// Decides which job starts next, and where. In order of rank, each job starts if it can do so without delaying a
// reservation. If it cannot, the rest of its shape is skipped, and it gets a reservation itself, to a depth in each
// partition.
//
// The queue holds only jobs that nothing but a lack of room keeps waiting.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "scheduler/timeline.hpp"

namespace spur {

// A job's place in line, within its partition's tier. Lower comes first.
struct Rank {
  std::int64_t minus_priority = 0;
  JobId submission{};  // The array's id, for a task.
  std::uint32_t task = 0;
  JobId job{};
  auto operator<=>(const Rank&) const = default;
};

class Scheduler {
 public:
  struct Line;  // The queued jobs of one shape.
  using LineRef = std::shared_ptr<Line>;

  struct Start {
    JobId job{};
    std::vector<std::string> partitions;  // One for each component.
    Timeline::Slot slot;
    bool backfilled = false;  // Ahead of a blocked job of its partition.
  };

  struct Effort {
    std::uint64_t shapes_looked_at = 0;
    bool made_reservations = false;
  };

  enum class Wait { kResources, kPriority, kNodesUnavailable };

  explicit Scheduler(const Policy& policy) : policy_(policy) {}

  const Machines& machines() const { return machines_; }
  // Adds the node if its id is the next one. Shapes do not notice, so follow up with clear_queue().
  void describe(NodeId node, MachineTraits traits);
  void set_in_service(NodeId node, bool in_service);
  // Replaces what the job held on that node.
  void occupy(JobId job, NodeId node, Holding holding);
  void vacate(JobId job, NodeId node);

  Result<LineRef> line_for(const Ask& ask);
  static const Shape& shape_of(const Line& line);
  // In a line for each partition that it may use, in place of any earlier entry.
  void enqueue(Rank rank, std::vector<LineRef> lines);
  // In the lines that it is in.
  void rerank(Rank rank) { enqueue(rank, entries_.at(rank.job).lines); }
  void dequeue(JobId job);
  bool is_queued(JobId job) const { return entries_.contains(job); }
  void clear_queue();

  // The caller applies each answer, by occupying its nodes and dequeuing or re-ranking its job, and then asks again.
  // A round ends with no answer: when nothing more can start, or when its budget of work is spent.
  std::optional<Start> next_start(Time now);
  // Whether another round could start something.
  bool has_work() const { return changed_ || pass_.has_value(); }
  // Since the last call.
  Effort take_effort() { return std::exchange(effort_, {}); }

  // These are for a job that is in the queue.
  Wait why_waiting(JobId job);
  // Known for the first jobs in line only.
  const Timeline::Slot* forecast(JobId job, Time now);
  // For a job that would join the end of the queue.
  std::optional<Timeline::Slot> forecast(const Shape& shape, Time now);

 private:
  using Place = std::tuple<std::int64_t, Rank, std::uint64_t>;  // Minus the tier, the rank, and the line's serial.

  struct Entry {
    Rank rank;
    std::vector<LineRef> lines;
  };

  // One walk down the queue, which may take several rounds.
  struct Pass {
    std::optional<Place> cursor;
    std::vector<LineRef> blocked;
    std::map<std::string, std::uint32_t> blocked_in;  // By partition.
    // Reservations cost far more than finding that nothing fits, so they wait until something does.
    std::optional<Timeline> timeline;
    std::size_t reserved = 0;
    std::size_t work = 0;
  };

  struct Plan {
    std::uint64_t version = 0;
    Time made;
    Timeline timeline;
    std::unordered_map<JobId, Timeline::Slot> slots;
  };

  std::optional<Timeline::Slot> try_to_start(Line& line, Pass& pass, Time now);
  void note_blocked(const LineRef& line, Pass& pass);
  bool could_run(Line& line);
  const Plan& plan(Time now);
  void note_change(bool more_room);

  const Policy& policy_;
  Machines machines_;
  std::unordered_map<std::string, LineRef> lines_;  // Those with jobs, by key.
  std::map<Place, LineRef> heads_;
  std::unordered_map<JobId, Entry> entries_;
  std::uint64_t lines_made_ = 0;

  bool changed_ = false;  // Since the present pass began.
  std::optional<Pass> pass_;
  Effort effort_{};
  // These count changes, so that what was worked out before one is known to be stale.
  std::uint64_t version_ = 1;
  std::uint64_t room_version_ = 1;
  std::uint64_t service_version_ = 1;

  std::optional<Plan> plan_;
  std::uint64_t first_in_version_ = 0;
  std::map<std::string, JobId> first_in_;  // By partition.
};

}  // namespace spur
