// A command's line to the controller: its local socket, else the local agent's relay, else TLS with MUNGE.
//
// It dials when first used, and again when the connection breaks. Open requests are then sent again with the ids that
// they had, so each takes effect once, and a restart or a takeover shows only as a delay.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "base/result.hpp"
#include "event/loop.hpp"
#include "model/site.hpp"
#include "net/connection.hpp"
#include "proto/client.pb.h"

namespace spur {

class ControllerClient {
 public:
  enum class Patience {
    kBrief,    // kUnreachable ("Unable to contact slurm controller...") after some seconds without a controller.
    kEndless,  // For a job that is already queued or running. A live controller may take any time over these, too.
  };
  // A pb::Failure arrives as an error. Called from the loop, once.
  using OnReply = std::function<void(Result<pb::Reply>)>;

  // Reads the configuration, if there is one. `clusters` is the value of -M, put into every request.
  static Result<std::unique_ptr<ControllerClient>> open(std::string clusters = {});
  // These are its two halves, for a command that needs the configuration before it knows its options.
  static Result<Contact> own_contact();
  static std::unique_ptr<ControllerClient> open(Contact contact, std::string clusters);

  virtual ~ControllerClient() = default;

  // Fills in the tag and the id, and returns the tag.
  virtual std::uint64_t send(pb::Request request, Patience patience, OnReply on_reply) = 0;
  // The callback will not be called, and the controller stops waiting on the request's behalf.
  virtual void withdraw(std::uint64_t tag) = 0;
  // Runs the loop until the reply has come, so a callback must use send().
  virtual Result<pb::Reply> call(pb::Request request, Patience patience = Patience::kBrief) = 0;

  // This gives a connection to a node of one of the user's jobs, as net/carried_channels.hpp describes. It is null if
  // none can be had.
  virtual std::unique_ptr<net::Connection> open_carried(std::uint32_t /*job*/, const std::string& /*node*/) {
    return nullptr;
  }

  virtual Loop& loop() = 0;
  virtual const Contact& contact() const = 0;
};

}  // namespace spur
