#include "controller/outbox.hpp"

namespace spur {

Outbox::Outbox(Loop& loop, Store& store, Handlers handlers)
    : store_(store), handlers_(std::move(handlers)), writer_(loop) {}

Outbox::~Outbox() { writer_.finish(); }

void Outbox::add(Batch batch) {
  // Finding the size takes a walk over all the records, so the usual case is tested first.
  pb::Records& records = batch.effects.records;
  if (!records.jobs().empty() || records.ByteSizeLong() != 0) unwritten_.push_back(std::move(records));
  if (!committing_ && unwritten_.empty()) return handlers_.on_release(std::move(batch));
  held_.push_back(std::move(batch));
  if (unwritten_.empty()) covered_ = held_.size();
  if (!committing_) commit_next();
}

void Outbox::commit_next() {
  committing_ = true;
  covered_ = held_.size();
  writer_.submit([this, records = std::exchange(unwritten_, {})]() -> Callback {
    const auto began = std::chrono::steady_clock::now();
    Status outcome = store_.commit(records, wall_clock());
    return [this, outcome = std::move(outcome), took = std::chrono::steady_clock::now() - began] {
      handlers_.on_commit(took);
      finish_commit(outcome);
    };
  });
}

void Outbox::finish_commit(const Status& outcome) {
  if (!outcome) return handlers_.on_failure(outcome.error(), held_);
  const auto end = held_.begin() + static_cast<std::ptrdiff_t>(covered_);
  std::vector<Batch> saved(std::make_move_iterator(held_.begin()), std::make_move_iterator(end));
  held_.erase(held_.begin(), end);
  committing_ = false;
  if (!unwritten_.empty()) commit_next();
  for (Batch& batch : saved) handlers_.on_release(std::move(batch));
}

}  // namespace spur
