#include "mpi/world.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "model/job_state.hpp"

namespace spur::mpi {

World::World(std::string name, pb::MpiWorld layout, std::uint32_t node, Send send)
    : name_(std::move(name)), layout_(std::move(layout)), node_(node), send_(std::move(send)) {
  for (int number = 0; number < layout_.nodes_size(); ++number) {
    for (const std::uint32_t rank : layout_.nodes(number).ranks()) {
      node_of_rank_.resize(std::max(size(), rank + 1));
      node_of_rank_[rank] = number;
    }
  }
}

void World::joined(std::uint32_t rank) {
  if (has_finalized_.empty()) {
    pb::MpiMessage message;
    message.set_joined(true);
    send_(message);
  }
  has_finalized_[rank] = false;
}

void World::abort(std::uint32_t rank, int code, const std::string& text) {
  pb::MpiMessage message;
  message.mutable_abort()->set_rank(rank);
  message.mutable_abort()->set_code(code);
  message.mutable_abort()->set_text(text);
  send_(message);
}

// Many programs never finalize, and one that exits with 0 is taken to have done its part.
void World::ended(const pb::TaskEnd& end) {
  const auto member = has_finalized_.find(end.rank());
  if (member != has_finalized_.end() && (member->second || shell_status(end.exit()) == 0)) return;
  pb::MpiMessage message;
  *message.mutable_deserter() = end;
  send_(message);
}

void World::fence(std::string_view protocol, std::vector<std::uint32_t> ranks, std::string data, OnData on_complete) {
  std::sort(ranks.begin(), ranks.end());
  std::set<std::uint32_t> nodes;
  for (const std::uint32_t rank : ranks) nodes.insert(node_of_rank_.at(rank));
  pb::MpiMessage message;
  pb::MpiFence& fence = *message.mutable_fence();
  fence.set_name(fmt::format("{} {}", protocol, fmt::join(ranks, ",")));
  fence.mutable_nodes()->Add(nodes.begin(), nodes.end());
  fence.set_data(std::move(data));
  fences_[fence.name()].push_back(std::move(on_complete));
  send_(message);
}

void World::fetch(std::uint32_t rank, OnData on_answer) {
  pb::MpiMessage message;
  message.mutable_fetch()->set_id(++last_fetch_);
  message.mutable_fetch()->set_asker(node_);
  message.mutable_fetch()->set_rank(rank);
  fetches_[last_fetch_] = std::move(on_answer);
  send_(message);
}

void World::answer(pb::MpiFetch question, std::optional<std::string> data) {
  if (data) question.set_data(std::move(*data));
  pb::MpiMessage message;
  *message.mutable_fetched() = std::move(question);
  send_(message);
}

void World::receive(pb::MpiMessage& message) {
  if (const auto waiting = fences_.find(message.fence().name()); waiting != fences_.end()) {
    const OnData on_complete = std::move(waiting->second.front());
    waiting->second.pop_front();
    if (waiting->second.empty()) fences_.erase(waiting);
    on_complete(std::move(*message.mutable_fence()->mutable_data()));
  } else if (auto asked = fetches_.extract(message.fetched().id())) {
    asked.mapped()(message.fetched().has_data() ? std::optional(message.fetched().data()) : std::nullopt);
  }
}

}  // namespace spur::mpi
