// One request on its way through a route: what was asked, by whom, and the reply so far.
#pragma once

#include <functional>
#include <memory>

#include "rest/callers_client.hpp"
#include "rest/input.hpp"
#include "rest/routes.hpp"
#include "rest/snapshots.hpp"
#include "views/json/json_object.hpp"
#include "views/table/view.hpp"

namespace spur::rest {

constexpr std::string_view kJsonType = "application/json";

// This is the HTTP status for an error.
int status_of(const Error& error, const Endpoint& endpoint);
// This is Slurm's number for an error, or -1 if it has none.
int number_of(const Error& error);
// It fails with Slurm's error of that number.
Failed slurm_error(int number, std::string cause = {});
// Where an administrator or a job's owner is needed, Slurm's denial is "Invalid user id". Other errors stay as they
// are.
Failed as_wrong_user(Error error);
// This is the whole response for a request that never reached its route.
http::Response refusal(int status, const Error& error, const Endpoint& endpoint);

struct Caller {
  std::optional<pb::Credential> credential;
  pb::Viewer viewer;
};

class Call {
 public:
  // It sends a part of a long reply, the first time after a head with status 200. It is false once the client has gone.
  using SendPart = std::function<bool(std::string)>;

  Call(const Match& match, const http::Request& asked, const Caller& caller, ControllerClient& line, Snapshots& shared,
       SendPart send_part = {});
  ~Call();

  // This runs the route. If parts have been sent, the response's body is the last one, and there is no response if the
  // route then failed.
  std::optional<http::Response> answer();

  // This adds a record to the route's list.
  void add(const JsonObject& record);
  void warn(std::string_view description);
  // The reply gets an error, and keeps its status.
  void add_error(const Error& error);
  // Callers who may see the same share it.
  template <class T>
  Result<std::shared_ptr<const T>> snapshot(std::string_view name, const std::function<Result<T>()>& take) {
    // A scrape is to see what has just happened, so it shares none of the dashboard's.
    const Seconds least_life{endpoint.tree == Tree::kSpur ? 1 : 0};
    return snapshots.get<T>(fmt::format("{} for {} s for {}", name, least_life.count(), viewer.view()), least_life,
                            take);
  }

 private:
  struct Documents;
  const std::unique_ptr<Documents> documents_;

 public:
  const Endpoint& endpoint;
  const http::Request& request;
  const pb::Viewer& viewer;
  const std::string parameter;
  Snapshots& snapshots;
  InputNotes query_notes;
  InputNotes body_notes;
  Input query;
  Input body;
  View view;
  JsonObject reply;
  // A route may add headers here. One that does not answer in JSON also sets the content type and the body.
  http::Response response;

  ControllerClient& controller();

 private:
  std::string finish_reply();

  std::optional<Error> mistake_;
  CallersClient client_;
  const SendPart send_part_;
  TextBuffer list_;
  std::size_t records_ = 0;
  bool has_sent_parts_ = false;
  bool is_abandoned_ = false;
  std::vector<JsonObject> errors_;
  std::vector<JsonObject> warnings_;
};

}  // namespace spur::rest
