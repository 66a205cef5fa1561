// One connection to a reader of a job's file.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "client/controller_client.hpp"
#include "net/link.hpp"

namespace spur::cli {

class LogStream {
 public:
  // For each piece that has data. It may take as long as it likes, and the reader waits.
  using OnPiece = std::function<Status(const pb::LogPiece&)>;

  // `patience` is for a reader that has not said a word, or that has been told to finish.
  LogStream(ControllerClient& client, pb::ReadLog request, Duration patience, OnPiece on_piece);

  // Either may be called, once. It runs the loop until the last piece. kUnreachable means that another try may do
  // better, and kNotFound that there is no such file.
  Status read_from_node(const pb::LogGrant& grant);
  Status read_here(const pb::LogOffer& offer);

  // Stops following, once all that the file has by now has come.
  void finish();

 private:
  void dial(const pb::LogGrant& grant);
  void on_dialled(const pb::LogGrant& grant, Result<net::Link> link);
  void attach(std::unique_ptr<net::Connection> connection);
  void hear(std::string_view frame);
  void expect_word();
  void end(Status outcome);
  Status await_end();

  ControllerClient& client_;
  pb::ReadLog request_;
  Duration patience_;
  OnPiece on_piece_;
  std::unique_ptr<net::Pending> dialling_;
  std::unique_ptr<net::Connection> connection_;
  Timer redial_;
  Timer silence_;
  Duration redial_delay_{1};
  std::optional<Status> outcome_;
};

}  // namespace spur::cli
