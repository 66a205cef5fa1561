// What one caller may see. Every listing, wait, explanation and history query asks this class, and nothing else
// decides.
//
// Operators see everything. For everyone else PrivateData says what is hidden, and the values that another user typed
// after --export= always are. A Visibility is a plain value, so the threads that read the history can take it along.
#pragma once

#include <sys/types.h>

#include <set>
#include <string>
#include <string_view>

#include "model/site.hpp"
#include "proto/client.pb.h"

namespace spur {

struct Caller;
struct State;

class Visibility {
 public:
  // It sees everything.
  Visibility() = default;
  Visibility(const State& state, const Caller& caller);

  // Which kinds of data are hidden from this caller, at least in part.
  const PrivateData& hidden() const { return hidden_; }
  bool is_of_operator() const { return is_operator_; }
  bool is_self(uid_t uid) const { return uid == uid_; }
  // True if the only jobs that it sees are its own.
  bool sees_only_own_jobs() const { return hidden_.jobs && coordinated_.empty(); }
  bool coordinates_any() const { return !coordinated_.empty(); }

  bool sees_job(uid_t uid, std::string_view account) const { return !hidden_.jobs || is_its_business(uid, account); }
  bool sees_job(const pb::JobRecord& job) const { return sees_job(job.uid(), job.spec().account()); }
  bool sees_usage(uid_t uid, std::string_view account) const { return !hidden_.usage || is_its_business(uid, account); }
  bool sees_usage(const pb::Association& association) const { return !hidden_.usage || is_its_business(association); }
  bool sees_association(const pb::Association& association) const;
  bool sees_shares(const pb::Association& association) const {
    return sees_usage(association) && sees_association(association);
  }
  bool sees_account(std::string_view name) const { return !hidden_.accounts || coordinated_.contains(name); }
  bool sees_user(std::string_view name) const { return !hidden_.users || name == user_; }

  // Whether the encoded record of that user's job may hold something that conceal() would take out.
  bool may_conceal(uid_t uid, std::string_view encoded) const;
  // These take the exported values out of another user's submit lines.
  void conceal(pb::JobRecord& job) const;
  void conceal(pb::JobInfo& info) const;

 private:
  bool is_its_business(uid_t uid, std::string_view account) const;
  bool is_its_business(const pb::Association& association) const;

  bool is_operator_ = true;
  uid_t uid_ = 0;
  std::string user_;
  PrivateData hidden_;
  std::set<std::string, std::less<>> coordinated_;  // Accounts, with those below them. Filled only where it matters.
};

}  // namespace spur
