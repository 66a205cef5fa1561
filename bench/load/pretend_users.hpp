// Sends the requests that sbatch and squeue would, over connections that stay open.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <vector>

#include "net/connection.hpp"
#include "proto/client.pb.h"
#include "stage.hpp"

namespace spur::load {

// A one-line script with a small environment, for one CPU and an hour.
pb::Request plain_submission();

class PretendUsers {
 public:
  using MakeRequest = std::function<pb::Request()>;

  // Waits until the controller answers.
  PretendUsers(Stage& stage, std::uint16_t port);

  // How many requests may be open at once.
  bool has_room() const { return !free_.empty(); }
  void send(pb::Request request);
  std::size_t answered() const { return answered_; }

  // These wait for the answers.
  const pb::Reply& call(pb::Request request);
  void send_many(std::size_t count, const MakeRequest& make);

 private:
  struct Line {
    std::unique_ptr<net::Connection> connection;
    std::vector<std::string> answered;
  };

  void take_reply(Line& line, std::string_view frame);

  Stage& stage_;
  std::vector<Line> lines_;
  std::deque<Line*> free_;  // Each as often as it can take another request.
  std::string salt_;
  std::size_t sent_ = 0;
  std::size_t answered_ = 0;
  pb::Reply last_reply_;
};

// Users who each ask for their own jobs once a second, on a new connection.
class Pollers {
 public:
  Pollers(Stage& stage, std::uint16_t port, std::vector<uid_t> users);
  std::size_t rows() const { return rows_; }

 private:
  void poll();

  Stage& stage_;
  std::uint16_t port_;
  std::vector<uid_t> users_;
  std::map<std::size_t, std::unique_ptr<net::Connection>> open_;
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  std::size_t polls_ = 0;
  std::size_t rows_ = 0;
  Timer timer_;
};

}  // namespace spur::load
