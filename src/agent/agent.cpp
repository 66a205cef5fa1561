#include "agent/agent.hpp"

#include <algorithm>

#include "agent/discovery/survey.hpp"
#include "base/host.hpp"
#include "base/state_folder.hpp"
#include "config/controller_identity.hpp"
#include "config/plugstack_file.hpp"
#include "config/site_files.hpp"
#include "net/doctor_report.hpp"
#include "syntax/job_variables.hpp"

namespace spur::agent {

Agent::Agent(Loop& loop, Setup setup, const Spool& spool, Machine machine)
    : loop_(loop),
      setup_(std::move(setup)),
      spool_(spool),
      machine_(std::move(machine)),
      link_(loop, setup_.contact, setup_.spool,
            {.introduction = [this] { return registration(); },
             .on_message = [this](pb::ToAgent& message) { hear(message); },
             .on_drained = [this] { relay_.link_drained(); },
             .on_lost =
                 [this] {
                   relay_.link_lost();
                   carried_.break_all();
                 },
             .on_answer = [this](Duration sent_at) { lease_.note_answer(sent_at); }}),
      condition_(loop, spool.path(),
                 [this](const pb::NodeCondition& condition) {
                   pb::FromAgent message;
                   *message.mutable_condition() = condition;
                   link_.send(message);
                 }),
      runs_(
          loop, spool, machine_.facts, [this](pb::RunReport news) { gpus_.pass_on(std::move(news)); },
          [this](pb::RunSample sample) { pass_on(std::move(sample)); },
          {.on_stuck = [this](const std::string& stuck) { condition_.set_stuck(stuck); },
           .on_spool_trouble = [this](const std::string& cause) { condition_.note_spool_trouble(cause); },
           .on_gpu_look_wanted = [this] { gpus_.look_now(); }}),
      lease_(loop, setup_.name, setup_.spool, link_,
             {.has_runs = [this] { return runs_.any_unreleased(); },
              .on_renewal = [this](const pb::RunLease& lease) { runs_.renew(lease); }}),
      relay_([this](const pb::FromAgent& message) {
        link_.send(message);
        return link_.backlog();
      }),
      carried_(loop,
               [this](pb::CarriedFrame frame) {
                 pb::FromAgent message;
                 *message.mutable_carried() = std::move(frame);
                 link_.send(message);
               }),
      streams_(loop, runs_, spool),
      gpus_(loop, spool.path(), runs_, [this](const pb::FromAgent& message) { report(message); }),
      health_check_(
          loop, setup_, [this] { return runs_.any_unreleased(); }, [this] { condition_.note_health_checked(); }),
      devices_(loop, machine_.declared_devices, [this] { return survey_again(); }),
      directory_(loop),
      programs_(loop) {}

Status Agent::listen() {
  listener_ = SPUR_TRY(net::listen(
      loop_,
      {.self = net::Role::kAgent,
       .port = setup_.port,
       .local_only = controller_is_here(setup_.contact) && !setup_.contact.munge && setup_.contact.standbys.empty(),
       .find_key =
           [this](const std::string& name) {
             return name == NodeLease::kKeyName ? lease_.key() : streams_.find_key(name);
           },
       .on_link = [this](net::Link link) { admit(std::move(link)); },
       .on_refusal = [](const std::string& address,
                        const Error& error) { log::debug("turned away {}: {}", address, describe(error)); }}));
  const Status opened = make_folder(agent_folder_in(spool_.public_folder()), 0755).and_then([this] {
    return listener_->open_file(spool_.agent_socket());
  });
  if (!opened) log::warning("Spur's commands will not work in containers: {}", describe(opened.error()));
  open_port_to_witnesses();
  return {};
}

void Agent::open_port_to_witnesses() {
  if (const Status opened = lease_.has_other_witnesses() ? listener_->open_port() : Status(); !opened)
    log::warning("other nodes cannot ask this one whether it has a controller: {}", describe(opened.error()));
}

pb::FromAgent Agent::registration() {
  if (std::exchange(has_registered_, true)) read_files_again();
  pb::FromAgent envelope;
  pb::Register& message = *envelope.mutable_register_node();
  if (setup_.definition) message.set_definition(*setup_.definition);
  message.set_name(setup_.name);
  message.set_host(short_host_name());
  message.set_port(setup_.port);
  message.set_incarnation(fmt::format("{}/{}", machine_.facts.boot_id, spool_.id()));
  *message.mutable_survey() = machine_.survey;
  for (pb::RunReport& run : runs_.inventory()) *message.add_runs() = std::move(run);
  for (std::string& line : machine_.facts.tracking.shortfalls(machine_.survey)) message.add_shortfalls(std::move(line));
  if (gpus_.faults()) *message.mutable_gpu_faults() = *gpus_.faults();
  *message.mutable_condition() = condition_.now();
  message.set_as_if_rebooted(setup_.as_if_rebooted);
  message.set_agent_start_time(to_epoch(start_time_));
  return envelope;
}

// This is done for each new link as well, because the controller may have been reconfigured while there was none.
void Agent::read_files_again() {
  const Result<Site> site = load_site(find_config(setup_.config_file));
  if (site) return take_gres_lines(*site, setup_.name, spool_.path(), machine_.survey);
  log::warning("this node's configuration stays as it was: {}", describe(site.error()));
}

void Agent::obey(const pb::ControlToAgent& order) {
  if (order.has_stop()) loop_.stop();
  if (order.has_open_port()) link_.answer(order, listener_->open_port().map([] { return pb::ControlFromAgent(); }));
  if (!order.has_doctor_query()) return;
  directory_.submit([this, order]() -> Callback {
    const auto found = net::examine_this_machine(order.doctor_query()).map([](const pb::DoctorReport& doctor_report) {
      pb::ControlFromAgent answer;
      *answer.mutable_doctor_report() = doctor_report;
      return answer;
    });
    return [this, order, found] { link_.answer(order, found); };
  });
}

void Agent::reboot(const pb::RebootOrder& order) {
  if (std::exchange(last_reboot_order_, order.issue_time()) == order.issue_time()) return;
  log::info("rebooting with {}", order.command());
  const auto complain = [](const Status& outcome) {
    if (!outcome) log::error("RebootProgram: {}", describe(outcome.error()));
  };
  std::vector<std::string> environment{fmt::format("PATH={}:{}", (install_prefix() / "bin").string(), kHookPath),
                                       "SLURMD_NODENAME=" + setup_.name, "SLURM_NODE_NAME=" + setup_.name};
  if (setup_.config_file) environment.push_back("SLURM_CONF=" + *setup_.config_file);
  complain(programs_.start({.command = {"/bin/sh", "-c", order.command()}, .environment = environment}, {}, complain));
}

// Jobs know their GPUs by index, so the list waits until none of them has one.
bool Agent::survey_again() {
  const Result<Site> site = load_site(find_config(setup_.config_file));
  if (!site || !runs_.gpu_holders().empty()) return false;
  pb::Survey survey = survey_machine(machine_.processors, *site, setup_.name, spool_.path());
  if (survey.SerializeAsString() == machine_.survey.SerializeAsString()) return true;
  log::info("new device files have appeared gpus={}", survey.measured().gpus_size());
  machine_.survey = std::move(survey);
  link_.register_again();
  return true;
}

void Agent::hear(pb::ToAgent& message) {
  if (message.has_welcome()) accept_welcome(message.welcome());
  lease_.hear(message);
  if (message.has_lease_terms()) open_port_to_witnesses();
  if (message.has_control()) obey(message.control());
  if (message.has_reboot()) reboot(message.reboot());
  if (message.has_reconfigure()) {
    read_files_again();
    pb::FromAgent answer;
    *answer.mutable_survey() = machine_.survey;
    link_.send(answer);
  }
  if (message.has_relayed()) relay_.deliver(message.relayed());
  if (message.has_carried()) take_carried(message.carried());
  if (message.has_lift_gpu_faults()) gpus_.lift(message.lift_gpu_faults());
  if (message.has_log_offer()) streams_.offer_log(message.log_offer());
  if (!message.has_order()) return;
  const RunId run = to_run_id(message.order().run());
  const bool launches = message.order().has_launch();
  const bool opens_step = message.order().has_open_step();
  if (launches) node_setup_.lease = lease_.for_new_run();
  runs_.obey(std::move(*message.mutable_order()), node_setup_);
  if (launches) gpus_.launched(run);
  if (opens_step) streams_.step_opened();
}

void Agent::accept_welcome(const pb::Welcome& welcome) {
  for (const std::string& note : welcome.notes()) log::warning("{}", note);
  health_check_.follow(welcome.settings());
  if (!welcome.settings().confine()) log::info("jobs' CPUs and memory are not limited, as TaskPlugin is task/none");
  node_setup_ = {welcome.settings(), welcome.hardware(), kernel_cpus(machine_.processors, welcome.hardware()),
                 setup_.config_file.value_or("")};
  if (const config::PluginPlaces own = config::plugin_places(setup_.contact); !own.plugstack_file.empty()) {
    node_setup_.settings.set_plugstack_file(own.plugstack_file);
    node_setup_.settings.set_plugin_dir(own.plugin_dir);
  }
  runs_.follow(node_setup_);
  gpus_.follow(welcome);
}

void Agent::report(const pb::FromAgent& message) {
  if (message.has_gpu_faults()) {
    node_setup_.hardware.set_ordinals_unsure(machine_.survey.measured().ordinals_unsure() ||
                                             !message.gpu_faults().faults().empty());
  }
  link_.send(message);
}

void Agent::pass_on(pb::RunSample sample) {
  if (!sample.gpus().empty()) return gpus_.note(sample);
  pb::FromAgent message;
  *message.mutable_sample() = std::move(sample);
  link_.send(message);
}

void Agent::take_carried(const pb::CarriedFrame& frame) {
  if (frame.has_uid()) {
    pb::StreamOpen open;
    if (!net::decode(frame.frame(), open) || open.has_login() || !open.log_ticket().empty()) return;
    pb::CarriedFrame first;
    first.set_channel(frame.channel());
    streams_.admit({carried_.open(std::move(first)), {.role = net::Role::kStream, .uid = frame.uid()}});
  }
  carried_.deliver(frame);
}

// A step's key opens a stream and nothing else. A command that finds no link to the controller is dropped, and dials
// again.
void Agent::admit(net::Link link) {
  if (link.peer.key_name == NodeLease::kKeyName) return lease_.admit(std::move(link));
  if (!link.peer.uid || link.peer.role == net::Role::kStream) return streams_.admit(std::move(link));
  if (link.peer.role == net::Role::kCommand && link_.welcomed()) relay_.admit(std::move(link));
}

}  // namespace spur::agent
