// The node's daemon: joins the link to the controller, the node's runs, and the commands and streams that dial in.
#pragma once

#include <memory>

#include "agent/controller_link.hpp"
#include "agent/device_watch.hpp"
#include "agent/discovery/processors.hpp"
#include "agent/health_check.hpp"
#include "agent/node_condition.hpp"
#include "agent/node_gpus.hpp"
#include "agent/node_lease.hpp"
#include "agent/options.hpp"
#include "agent/streams.hpp"
#include "event/worker.hpp"
#include "net/carried_channels.hpp"
#include "net/relay.hpp"
#include "node/background_programs.hpp"

namespace spur::agent {

struct Machine {
  Processors processors;
  pb::Survey survey;
  NodeFacts facts;
  std::vector<std::string> declared_devices;  // The files that gres.conf names for it.
};

class Agent {
 public:
  Agent(Loop& loop, Setup setup, const Spool& spool, Machine machine);

  Status listen();

 private:
  pb::FromAgent registration();
  void read_files_again();
  void obey(const pb::ControlToAgent& order);
  void reboot(const pb::RebootOrder& order);
  bool survey_again();
  void open_port_to_witnesses();
  void hear(pb::ToAgent& message);
  void accept_welcome(const pb::Welcome& welcome);
  void report(const pb::FromAgent& message);
  void pass_on(pb::RunSample sample);
  void admit(net::Link link);
  void take_carried(const pb::CarriedFrame& frame);

  Loop& loop_;
  const Setup setup_;
  const Spool& spool_;
  Machine machine_;
  const Time start_time_ = wall_clock();
  NodeSetup node_setup_;
  ControllerLink link_;
  NodeCondition condition_;
  Runs runs_;
  NodeLease lease_;
  net::Relay relay_;
  net::CarriedChannels carried_;
  Streams streams_;
  NodeGpus gpus_;
  HealthCheck health_check_;
  DeviceWatch devices_;
  Worker directory_;
  BackgroundPrograms programs_;
  std::int64_t last_reboot_order_ = 0;
  bool has_registered_ = false;
  std::unique_ptr<net::Listener> listener_;
};

}  // namespace spur::agent
