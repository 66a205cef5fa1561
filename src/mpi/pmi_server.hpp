// PMI-1 and PMI-2 for the ranks on one node, without the sockets. It keeps a copy of every rank's values, so only a
// fence leaves the node. It neither spawns processes nor publishes names, and says so to a rank that asks.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "mpi/pmi_wire.hpp"
#include "mpi/world.hpp"

namespace spur::mpi {

struct PmiClient {
  std::function<void(std::string_view)> write;
  std::optional<std::uint32_t> rank;  // Known from the start for PMI_FD. One that has dialled PMI_PORT says it.
  PmiVersion version = PmiVersion::k1;
  std::string input;
};

class PmiServer {
 public:
  using Client = std::shared_ptr<PmiClient>;

  explicit PmiServer(World& world);

  // After an error the client is beyond help.
  Status receive(const Client& client, std::string_view bytes);

 private:
  using Values = std::map<std::string, std::string>;
  struct Request {
    Client client;
    PmiCommand command;
  };

  Status identify(const Request& request);
  void obey_version_1(const Request& request);
  void obey_version_2(const Request& request);
  void put(const PmiCommand& command);
  void enter_ring(const Request& request);
  void leave_fence(const Request& request);
  void enter_fence(const Request& request);
  void answer_node_values();

  World& world_;
  Values values_;
  Values job_values_;
  Values node_values_;
  pb::PmiValues fresh_;  // Put here since the last fence.
  std::vector<Request> in_fence_;
  std::vector<Request> awaiting_node_value_;
};

}  // namespace spur::mpi
