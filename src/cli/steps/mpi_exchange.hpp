// srun's part in MPI start-up: it is the one place that every node's helper can reach. It completes their fences,
// passes on their questions, and notices when the world can no longer go on.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <set>

#include "base/result.hpp"
#include "cli/steps/step_layout.hpp"
#include "proto/mpi.pb.h"

namespace spur::cli {

class MpiExchange {
 public:
  struct Breakdown {
    Error error;  // Names the rank, its node and the cause.
    pb::ExitStatus exit;
    bool asked_for = false;  // By MPI_Abort.
  };
  struct Handlers {
    std::function<void(std::size_t node, const std::string& message)> send;
    std::function<void(const Breakdown&)> on_breakdown;
  };

  // The layout must outlive it.
  MpiExchange(const StepLayout& layout, Handlers handlers) : layout_(layout), handlers_(std::move(handlers)) {}

  void receive(std::size_t node, std::string_view bytes);
  void task_ended(const pb::TaskEnd& end);
  void node_closed(std::size_t node);

 private:
  struct Round {
    std::set<std::size_t> arrived;
    std::string data;
  };

  void send(std::size_t node, const pb::MpiMessage& message) const;
  void describe_world(std::size_t node) const;
  void arrive(std::size_t node, const pb::MpiFence& fence);
  void pass_question(const pb::MpiFetch& fetch);
  void note_deserter(const pb::TaskEnd& end);
  void check_for_deserter() const;
  std::string name_rank(std::uint32_t rank) const;

  const StepLayout& layout_;
  Handlers handlers_;
  std::map<std::string, std::deque<Round>> fences_;
  std::map<std::pair<std::uint32_t, std::uint64_t>, pb::MpiFetch> questions_;  // By asker and id.
  std::set<std::size_t> closed_;
  std::optional<pb::TaskEnd> deserter_;
  bool joined_ = false;
};

}  // namespace spur::cli
