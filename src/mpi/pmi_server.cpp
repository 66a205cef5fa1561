#include "mpi/pmi_server.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace spur::mpi {
namespace {

using Fields = decltype(PmiCommand::fields);

// The sizes that MPICH's own process manager gives, for which its users have tuned.
constexpr std::size_t kLongestValue = 1024;
constexpr std::size_t kLongestKey = 64;
constexpr std::size_t kLongestStoreName = 256;

void reply(const PmiClient& client, std::string name, Fields fields = {{"rc", "0"}}) {
  client.write(format_pmi_command(client.version, {std::move(name), std::move(fields)}));
}

// A client with threads matches answers to questions by `thrid`.
void respond(const PmiClient& client, const PmiCommand& command, Fields fields = {}, std::string code = "0") {
  if (std::string thread = command.field("thrid"); !thread.empty()) fields.emplace(fields.begin(), "thrid", thread);
  fields.emplace_back("rc", std::move(code));
  reply(client, command.name + "-response", std::move(fields));
}

Fields found_in(const std::map<std::string, std::string>& values, const std::string& key) {
  const auto entry = values.find(key);
  if (entry == values.end()) return {{"found", "FALSE"}};
  return {{"found", "TRUE"}, {"value", entry->second}};
}

// No client's key can hold a line break.
std::string ring_key(std::string_view side, std::uint32_t rank) { return fmt::format("\n{} {}", side, rank); }

}  // namespace

PmiServer::PmiServer(World& world) : world_(world) {
  // Without one, MPICH compares host names.
  if (std::string mapping = format_process_mapping(world.node_of_rank()); mapping.size() < kLongestValue) {
    values_["PMI_process_mapping"] = std::move(mapping);
  }
  job_values_ = values_;
  job_values_["universeSize"] = std::to_string(world.size());
}

Status PmiServer::receive(const Client& client, std::string_view bytes) {
  client->input += bytes;
  while (std::optional<PmiCommand> command = SPUR_TRY(take_pmi_command(client->version, client->input))) {
    const Request request{client, std::move(*command)};
    const std::string& name = request.command.name;
    if (name == "init") {
      const bool second = request.command.field("pmi_version") == "2";
      reply(*client, "response_to_init",
            {{"pmi_version", second ? "2" : "1"}, {"pmi_subversion", second ? "0" : "1"}, {"rc", "0"}});
      if (second) client->version = PmiVersion::k2;
      if (client->rank) world_.joined(*client->rank);
      continue;
    }
    SPUR_CHECK(identify(request));
    client->version == PmiVersion::k1 ? obey_version_1(request) : obey_version_2(request);
  }
  return {};
}

Status PmiServer::identify(const Request& request) {
  if (request.client->rank) return {};
  const auto rank = to_integer<std::uint32_t>(request.command.field("pmiid") + request.command.field("pmirank"));
  if (!rank || !world_.is_here(*rank)) return fail("a PMI client does not say which of this node's ranks it is");
  request.client->rank = rank;
  world_.joined(*rank);
  return {};
}

void PmiServer::obey_version_1(const Request& request) {
  const PmiClient& client = *request.client;
  const PmiCommand& command = request.command;
  const std::uint32_t rank = client.rank.value_or(0);
  if (command.name == "initack") {
    reply(client, "initack", {});
    reply(client, "set", {{"size", std::to_string(world_.size())}});
    reply(client, "set", {{"rank", std::to_string(rank)}});
    reply(client, "set", {{"debug", "0"}});
  } else if (command.name == "get_maxes") {
    reply(client, "maxes",
          {{"rc", "0"},
           {"kvsname_max", std::to_string(kLongestStoreName)},
           {"keylen_max", std::to_string(kLongestKey)},
           {"vallen_max", std::to_string(kLongestValue)}});
  } else if (command.name == "get_appnum") {
    reply(client, "appnum", {{"rc", "0"}, {"appnum", "0"}});
  } else if (command.name == "get_my_kvsname") {
    reply(client, "my_kvsname", {{"rc", "0"}, {"kvsname", world_.name()}});
  } else if (command.name == "get_universe_size") {
    reply(client, "universe_size", {{"rc", "0"}, {"size", std::to_string(world_.size())}});
  } else if (command.name == "put") {
    put(command);
    reply(client, "put_result");
  } else if (const auto value = values_.find(command.field("key")); command.name == "get" && value != values_.end()) {
    reply(client, "get_result", {{"rc", "0"}, {"value", value->second}});
  } else if (command.name == "barrier_in") {
    enter_fence(request);
  } else if (command.name == "finalize") {
    world_.finalized(rank);
    reply(client, "finalize_ack");
  } else if (command.name == "abort") {
    world_.abort(rank, to_integer<int>(command.field("exitcode")).value_or(1), command.field("message"));
  } else if (command.field("spawnssofar") == command.field("totspawns")) {
    // get, spawn, publish_name, lookup_name and unpublish_name all fail in this form.
    reply(client, command.name.substr(0, command.name.find("_name")) + "_result",
          {{"rc", "-1"}, {"msg", command.name == "get" ? "key_not_found" : "not_supported"}});
  }
}

void PmiServer::obey_version_2(const Request& request) {
  PmiClient& client = *request.client;
  const PmiCommand& command = request.command;
  const std::uint32_t rank = client.rank.value_or(0);
  if (command.name == "fullinit") {
    respond(client, command,
            {{"pmi-version", "2"},
             {"pmi-subversion", "0"},
             {"rank", std::to_string(rank)},
             {"size", std::to_string(world_.size())},
             {"appnum", "0"},
             {"debugged", "FALSE"},
             {"pmiverbose", "FALSE"}});
  } else if (command.name == "job-getid") {
    respond(client, command, {{"jobid", world_.name()}});
  } else if (command.name == "kvs-put") {
    put(command);
    respond(client, command);
  } else if (command.name == "kvs-fence") {
    enter_fence(request);
  } else if (command.name == "ring") {
    enter_ring(request);
  } else if (command.name == "kvs-get" || command.name == "info-getjobattr") {
    respond(client, command, found_in(command.name == "kvs-get" ? values_ : job_values_, command.field("key")));
  } else if (command.name == "info-putnodeattr") {
    node_values_[command.field("key")] = command.field("value");
    respond(client, command);
    answer_node_values();
  } else if (command.name == "info-getnodeattr") {
    awaiting_node_value_.push_back(request);
    answer_node_values();
  } else if (command.name == "finalize") {
    world_.finalized(rank);
    respond(client, command);
    client.version = PmiVersion::k1;  // The task's next program starts over on the same descriptor.
  } else if (command.name == "abort") {
    world_.abort(rank, to_integer<int>(command.field("exitcode")).value_or(1), command.field("msg"));
  } else {
    respond(client, command, {{"errmsg", "not supported"}}, "-1");
  }
}

void PmiServer::put(const PmiCommand& command) {
  pb::PmiValues::Pair& pair = *fresh_.add_pairs();
  pair.set_key(command.field("key"));
  pair.set_value(command.field("value"));
  values_[pair.key()] = pair.value();
}

// PMIX_Ring: each rank offers a value to either neighbour, and gets theirs.
void PmiServer::enter_ring(const Request& request) {
  for (const char* side : {"ring-left", "ring-right"}) {
    put({.fields = {{"key", ring_key(side, request.client->rank.value_or(0))},
                    {"value", request.command.field(side)}}});
  }
  enter_fence(request);
}

void PmiServer::leave_fence(const Request& request) {
  const PmiClient& client = *request.client;
  if (client.version == PmiVersion::k1) return reply(client, "barrier_out");
  if (request.command.name != "ring") return respond(client, request.command);
  const std::uint32_t rank = client.rank.value_or(0);
  respond(client, request.command,
          {{"ring-count", std::to_string(rank)},
           {"ring-left", values_[ring_key("ring-right", (rank + world_.size() - 1) % world_.size())]},
           {"ring-right", values_[ring_key("ring-left", (rank + 1) % world_.size())]}});
}

void PmiServer::enter_fence(const Request& request) {
  in_fence_.push_back(request);
  if (static_cast<int>(in_fence_.size()) < world_.here().ranks_size()) return;
  const auto release = [this, waiting = std::exchange(in_fence_, {})](const std::optional<std::string>& data) {
    pb::PmiValues all;
    all.ParseFromString(data.value_or(""));
    for (const pb::PmiValues::Pair& pair : all.pairs()) values_[pair.key()] = pair.value();
    for (const Request& asked : waiting) leave_fence(asked);
  };
  world_.fence("pmi", {}, std::exchange(fresh_, {}).SerializeAsString(), release);
}

void PmiServer::answer_node_values() {
  std::erase_if(awaiting_node_value_, [this](const Request& asked) {
    const std::string key = asked.command.field("key");
    if (!node_values_.contains(key) && equal_ignoring_case(asked.command.field("wait"), "TRUE")) return false;
    respond(*asked.client, asked.command, found_in(node_values_, key));
    return true;
  });
}

}  // namespace spur::mpi
