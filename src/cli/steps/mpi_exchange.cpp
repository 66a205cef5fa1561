#include "cli/steps/mpi_exchange.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "cli/steps/task_outcomes.hpp"
#include "model/job_state.hpp"
#include "net/connection.hpp"

namespace spur::cli {
namespace {

constexpr std::size_t kMostFenceBytes = net::kMaxFrameBytes - (1U << 20U);

// Also for a code whose low byte, which is all that an exit status keeps, is zero.
pb::ExitStatus failing_exit(int code) {
  pb::ExitStatus exit;
  exit.set_code(std::max<std::uint8_t>(static_cast<std::uint8_t>(code), 1));
  return exit;
}

}  // namespace

void MpiExchange::receive(std::size_t node, std::string_view bytes) {
  pb::MpiMessage message;
  if (!net::decode(bytes, message)) return;
  if (message.has_hello()) describe_world(node);
  if (message.has_fence()) arrive(node, message.fence());
  if (message.has_fetch()) pass_question(message.fetch());
  if (message.has_deserter()) note_deserter(message.deserter());
  if (message.has_joined() && !std::exchange(joined_, true)) check_for_deserter();
  if (message.has_fetched() && questions_.erase({message.fetched().asker(), message.fetched().id()}) > 0) {
    send(message.fetched().asker(), message);
  }
  if (const pb::MpiAbort& abort = message.abort(); message.has_abort() && abort.rank() < layout_.ranks()) {
    const Error error{
        .message = fmt::format("{}: Aborted the MPI world with code {}", name_rank(abort.rank()), abort.code()),
        .cause = std::string(trim(abort.text()))};
    handlers_.on_breakdown({error, abort.code() == 0 ? pb::ExitStatus() : failing_exit(abort.code()), true});
  }
}

void MpiExchange::send(std::size_t node, const pb::MpiMessage& message) const {
  if (node < layout_.nodes().size()) handlers_.send(node, message.SerializeAsString());
}

void MpiExchange::describe_world(std::size_t node) const {
  pb::MpiMessage message;
  for (const StepLayout::Node& member : layout_.nodes()) {
    pb::MpiWorld::Node& described = *message.mutable_world()->add_nodes();
    described.set_name(member.unique_name);
    described.mutable_ranks()->Add(member.ranks.begin(), member.ranks.end());
  }
  send(node, message);
}

void MpiExchange::arrive(std::size_t node, const pb::MpiFence& fence) {
  std::deque<Round>& rounds = fences_[fence.name()];
  auto round = std::find_if(rounds.begin(), rounds.end(), [&](const Round& it) { return !it.arrived.contains(node); });
  if (round == rounds.end()) round = rounds.emplace(round);
  round->arrived.insert(node);
  round->data += fence.data();
  if (round->data.size() > kMostFenceBytes) {
    round->data.clear();
    const Error error{.message =
                          fmt::format("The ranks' start-up data comes to more than {} MB", kMostFenceBytes >> 20U)};
    return handlers_.on_breakdown({error, failing_exit(1), true});
  }
  if (round->arrived.size() < (fence.nodes().empty() ? layout_.nodes().size() : fence.nodes().size())) return;

  pb::MpiMessage message;
  message.mutable_fence()->set_name(fence.name());
  message.mutable_fence()->set_data(std::move(round->data));
  const std::string bytes = message.SerializeAsString();
  for (const std::size_t member : round->arrived) handlers_.send(member, bytes);
  rounds.erase(round);
  if (rounds.empty()) fences_.erase(fence.name());
}

void MpiExchange::pass_question(const pb::MpiFetch& fetch) {
  pb::MpiMessage message;
  if (fetch.rank() >= layout_.ranks() || closed_.contains(layout_.node_of(fetch.rank()))) {
    *message.mutable_fetched() = fetch;
    return send(fetch.asker(), message);
  }
  *message.mutable_fetch() = questions_[{fetch.asker(), fetch.id()}] = fetch;
  send(layout_.node_of(fetch.rank()), message);
}

void MpiExchange::node_closed(std::size_t node) {
  closed_.insert(node);
  std::erase_if(questions_, [&](const auto& question) {
    if (layout_.node_of(question.second.rank()) != node) return false;
    pass_question(question.second);
    return true;
  });
}

void MpiExchange::task_ended(const pb::TaskEnd& end) {
  if (end.outside_mpi()) note_deserter(end);
}

// One that failed says more than one that had nothing to do with MPI.
void MpiExchange::note_deserter(const pb::TaskEnd& end) {
  if (end.rank() >= layout_.ranks() || (deserter_ && shell_status(deserter_->exit()) != 0)) return;
  deserter_ = end;
  check_for_deserter();
}

void MpiExchange::check_for_deserter() const {
  if (!joined_ || !deserter_) return;
  Breakdown breakdown{.exit = deserter_->exit()};
  breakdown.error.message = fmt::format("{}: Left the other MPI ranks waiting ({})", name_rank(deserter_->rank()),
                                        describe_exit(deserter_->exit()));
  if (shell_status(deserter_->exit()) == 0) {
    breakdown.exit = failing_exit(1);
    breakdown.error.cause = "it ended without calling MPI_Init, as other tasks have";
    breakdown.error.cure = "if the tasks are not meant to be one MPI program, give --mpi=none";
  }
  handlers_.on_breakdown(breakdown);
}

std::string MpiExchange::name_rank(std::uint32_t rank) const {
  return fmt::format("{}: task {}", layout_.nodes()[layout_.node_of(rank)].name, rank);
}

}  // namespace spur::cli
