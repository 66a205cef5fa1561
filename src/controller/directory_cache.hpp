// Answers from a directory service, such as the user database, without ever waiting for it on the loop's thread.
//
// A directory that is down often says "no such entry". So an answer stands until another one replaces it, and a lookup
// that finds nothing erases nothing.
#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "event/worker.hpp"

namespace spur {

// How far a request will go for an answer. Both waits count from when the directory was asked, so one that hangs delays
// only the first requests.
struct Patience {
  Duration freshness;  // An older answer is looked up again.
  Duration for_any_answer;
  Duration for_fresh_answer{};
};

template <class Key, class Value>
class DirectoryCache {
 public:
  // It runs on another thread, and may block.
  using LookUp = std::function<std::optional<Value>(const Key&)>;

  struct Found {
    std::optional<Value> value;
    std::optional<Duration> wait;  // If present, the caller should ask again after this long, or when it is told to.
    bool is_overdue = false;       // The directory has been asked, and has not answered in time.
  };

  DirectoryCache(Loop& loop, LookUp look_up) : look_up_(std::move(look_up)), directory_(loop, kThreads) {}

  // With a `wait` in the result, `ask_again` is called from the loop once the directory has answered.
  Found find(const Key& key, const Patience& patience, const Callback& ask_again) {
    if (entries_.size() >= kMostEntries && !entries_.contains(key))
      std::erase_if(entries_, [](const auto& known) { return !known.second.asked_at; });
    Entry& entry = entries_[key];
    const Steady::time_point now = Steady::now();
    const Duration freshness = entry.value ? patience.freshness : kFreshnessOfNothing;
    if (entry.answered_at && now - *entry.answered_at < freshness) return {entry.value};
    if (!entry.asked_at) ask(key, entry, now);
    const Duration longest = entry.value ? patience.for_fresh_answer : patience.for_any_answer;
    const auto left = std::chrono::ceil<Duration>(*entry.asked_at + longest - now);
    if (left <= Duration{0}) return {.value = entry.value, .is_overdue = true};
    entry.askers.push_back(ask_again);
    return {entry.value, left};
  }

  // Each answer is asked for again. It still stands if the directory is silent.
  void expire() {
    for (auto& [key, entry] : entries_) entry.answered_at.reset();
  }

 private:
  using Steady = std::chrono::steady_clock;

  // A lookup that hangs keeps its thread.
  static constexpr std::size_t kThreads = 16;
  // Anyone can have any uid looked up, by naming it in a submission.
  static constexpr std::size_t kMostEntries = 100'000;
  // A user who has just been added expects to be known.
  static constexpr Seconds kFreshnessOfNothing{1};

  struct Entry {
    std::optional<Value> value;
    std::optional<Steady::time_point> answered_at;
    std::optional<Steady::time_point> asked_at;  // Present while a lookup is under way.
    std::vector<Callback> askers;
  };

  void ask(const Key& key, Entry& entry, Steady::time_point now) {
    entry.asked_at = now;
    directory_.submit([this, key, look_up = look_up_]() -> Callback {
      return [this, key, value = look_up(key)] {
        Entry& answered = entries_[key];
        if (value) answered.value = value;
        answered.answered_at = Steady::now();
        answered.asked_at.reset();
        for (const Callback& ask_again : std::exchange(answered.askers, {})) ask_again();
      };
    });
  }

  LookUp look_up_;
  std::map<Key, Entry> entries_;
  Worker directory_;
};

}  // namespace spur
