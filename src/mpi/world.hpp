// An MPI world as one node's helper sees it: where the ranks are, and the ways to reach the other nodes.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "proto/mpi.pb.h"

namespace spur::mpi {

class World {
 public:
  using Send = std::function<void(const pb::MpiMessage&)>;
  using OnData = std::function<void(std::optional<std::string>)>;

  // `send` takes a message to srun.
  World(std::string name, pb::MpiWorld layout, std::uint32_t node, Send send);

  const std::string& name() const { return name_; }
  const pb::MpiWorld& layout() const { return layout_; }
  std::uint32_t node() const { return node_; }
  const pb::MpiWorld::Node& here() const { return layout_.nodes(static_cast<int>(node_)); }
  std::uint32_t size() const { return static_cast<std::uint32_t>(node_of_rank_.size()); }
  const std::vector<std::uint32_t>& node_of_rank() const { return node_of_rank_; }
  bool is_here(std::uint32_t rank) const { return rank < size() && node_of_rank_[rank] == node_; }

  // What this node's ranks do.
  void joined(std::uint32_t rank);
  void finalized(std::uint32_t rank) { has_finalized_[rank] = true; }
  void abort(std::uint32_t rank, int code, const std::string& text);
  void ended(const pb::TaskEnd& end);

  // Calls back with the data of all that take part: the nodes of these ranks, or with none, every node.
  void fence(std::string_view protocol, std::vector<std::uint32_t> ranks, std::string data, OnData on_complete);
  void fetch(std::uint32_t rank, OnData on_answer);
  void answer(pb::MpiFetch question, std::optional<std::string> data);

  // The outcome of a fence or a fetch.
  void receive(pb::MpiMessage& message);

 private:
  std::string name_;
  pb::MpiWorld layout_;
  std::uint32_t node_;
  Send send_;
  std::vector<std::uint32_t> node_of_rank_;
  std::map<std::uint32_t, bool> has_finalized_;  // Of the ranks that have joined.
  std::map<std::string, std::deque<OnData>> fences_;
  std::map<std::uint64_t, OnData> fetches_;
  std::uint64_t last_fetch_ = 0;
};

}  // namespace spur::mpi
