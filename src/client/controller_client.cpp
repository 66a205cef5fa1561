#include "client/controller_client.hpp"

#include <algorithm>
#include <map>

#include "base/host.hpp"
#include "client/controller_route.hpp"
#include "client/enclosing_container.hpp"
#include "config/controller_identity.hpp"
#include "config/site_files.hpp"
#include "model/failure.hpp"
#include "net/carried_channels.hpp"

namespace spur {
namespace {

constexpr Seconds kOutagePatience{10};
// Long enough for a controller that was started by the line before, and no longer.
constexpr Seconds kFirstUsePatience{1};
// A controller that is connected but silent: stopped, or behind a cut link.
constexpr Seconds kAnswerPatience{60};
constexpr std::size_t kRequestIdBytes = 16;

class RedialingClient final : public ControllerClient {
 public:
  RedialingClient(Contact contact, bool configured, std::string clusters)
      : contact_(std::move(contact)), clusters_(std::move(clusters)), expect_controller_(configured) {}

  ~RedialingClient() override {
    if (connection() != nullptr && !answered_.answered().empty()) connection()->send(answered_);
  }

  std::uint64_t send(pb::Request request, Patience patience, OnReply on_reply) override {
    const std::uint64_t tag = ++last_tag_;
    request.set_tag(tag);
    request.set_id(random_bytes(kRequestIdBytes));
    request.set_clusters(clusters_);
    request.mutable_answered()->Swap(answered_.mutable_answered());
    answered_.Clear();
    Open& open = open_.try_emplace(tag, loop_).first->second;
    open.frame = request.SerializeAsString();
    if (request.has_submit() || request.has_act_on_jobs()) open.receipt = request.id();
    open.patience = patience;
    open.on_reply = std::move(on_reply);
    if (open.frame.size() > net::kMaxFrameBytes) {
      open.frame.clear();
      open.deadline.after({}, [this, tag] { conclude(tag, fail("the request is too large to send")); });
      return tag;
    }
    set_deadline(tag, open);
    if (connection() != nullptr) transmit(open);
    if (!link_) open_link();
    return tag;
  }

  void withdraw(std::uint64_t tag) override {
    if (open_.erase(tag) == 0 || connection() == nullptr) return;
    pb::Request request;
    request.set_tag(++last_tag_);
    request.mutable_withdraw()->set_tag(tag);
    connection()->send(request);
  }

  Result<pb::Reply> call(pb::Request request, Patience patience) override {
    std::optional<Result<pb::Reply>> outcome;
    send(std::move(request), patience, [&](Result<pb::Reply> reply) {
      outcome = std::move(reply);
      loop_.stop();
    });
    while (!outcome) loop_.run();
    return std::move(*outcome);
  }

  std::unique_ptr<net::Connection> open_carried(std::uint32_t job, const std::string& node) override {
    if (connection() == nullptr || channels_opened_ == net::kMostCarriedChannels) return nullptr;
    pb::CarriedFrame first;
    first.set_channel(channels_opened_++);
    first.set_job(job);
    first.set_node(node);
    return carried_.open(std::move(first));
  }

  Loop& loop() override { return loop_; }
  const Contact& contact() const override { return contact_; }

 private:
  struct Open {
    explicit Open(Loop& loop) : deadline(loop) {}

    std::string frame;
    std::string receipt;  // Its id, if the controller keeps its answer.
    int times_sent = 0;
    Patience patience = Patience::kBrief;
    OnReply on_reply;
    Timer deadline;
    std::chrono::steady_clock::time_point since = std::chrono::steady_clock::now();
  };

  net::Connection* connection() const { return link_ ? link_->connection() : nullptr; }

  Duration patience_now() const {
    if (connection() != nullptr) return kAnswerPatience;
    return expect_controller_ ? kOutagePatience : kFirstUsePatience;
  }

  // Counted from when the request was made, since an agent that has lost the controller takes connections and drops
  // them.
  void set_deadline(std::uint64_t tag, Open& open) {
    if (open.patience == Patience::kEndless || open.frame.empty()) return;
    const auto waited = std::chrono::floor<Duration>(std::chrono::steady_clock::now() - open.since);
    open.deadline.after(patience_now() - waited, [this, tag] { conclude(tag, fail(why_unanswered())); });
  }

  Error why_unanswered() const {
    if (connection() != nullptr) {
      return {.code = Errc::kUnreachable,
              .message = "Socket timed out on send/recv operation",
              .cause = "the controller has the request but has not answered, so it may yet take effect"};
    }
    return {.code = Errc::kUnreachable,
            .message = "Unable to contact slurm controller (connect failure)",
            .cause = troubles(),
            .cure = cure_for_silence()};
  }

  std::string cure_for_silence() const {
    if (!expect_controller_) return "start a cluster on this machine with `spur up`, or set SLURM_CONF";
    std::string hosts = contact_.host.value_or("this machine");
    for (const ControllerHost& standby : contact_.standbys) hosts += " or " + standby.name;
    return fmt::format("check that spurctld is running on {}{}", hosts,
                       contact_.joined ? ", and that spurd is running here and has reached it" : "");
  }

  std::string troubles() const {
    std::vector<std::string> all;
    for (const std::optional<Error>& trouble : troubles_) {
      if (trouble) all.push_back(describe(*trouble));
    }
    return all.empty() ? "no answer in time" : join(all, "; ");
  }

  void open_link() {
    net::LeaderLink::Plan plan = plan_routes(loop_, contact_);
    troubles_.resize(plan.routes.size());
    link_.emplace(loop_, std::move(plan),
                  net::LeaderLink::Handlers{
                      .on_link = [this] { send_all_again(); },
                      .on_frame = [this](std::string_view frame) { read_reply(frame); },
                      .on_lost = [this] { lose_connection(); },
                      .on_trouble = [this](std::size_t route, const Error& trouble) { note_trouble(route, trouble); }});
  }

  void transmit(Open& open) {
    ++open.times_sent;
    connection()->send_frame(open.frame);
  }

  void send_all_again() {
    for (auto& [tag, open] : open_) {
      if (!open.frame.empty()) transmit(open);
      set_deadline(tag, open);
    }
  }

  void read_reply(std::string_view frame) {
    pb::Reply reply;
    if (!net::decode(frame, reply)) return link_->drop({.message = "it sent a garbled message"});
    link_->note_service();
    if (reply.has_carried()) return carried_.deliver(reply.carried());
    const std::uint64_t tag = reply.tag();
    // The cached reply to a request that was sent twice must stay, since the other copy may still be on its way.
    if (const auto found = open_.find(tag);
        found != open_.end() && found->second.times_sent == 1 && !found->second.receipt.empty()) {
      answered_.add_answered(found->second.receipt);
    }
    if (reply.has_failure()) return conclude(tag, fail(to_error(reply.failure())));
    conclude(tag, std::move(reply));
  }

  void lose_connection() {
    expect_controller_ = true;
    carried_.break_all();
    for (auto& [tag, open] : open_) set_deadline(tag, open);
  }

  void note_trouble(std::size_t route, const Error& trouble) {
    troubles_[route] = trouble;
    const auto is_denial = [](const std::optional<Error>& last) { return last && last->code == Errc::kDenied; };
    if (connection() == nullptr && std::all_of(troubles_.begin(), troubles_.end(), is_denial)) refuse_brief_requests();
  }

  void refuse_brief_requests() {
    const Error error{.code = Errc::kDenied, .message = std::string(kAuthenticationError), .cause = troubles()};
    for (auto& entry : open_) {
      if (entry.second.patience == Patience::kEndless) continue;
      entry.second.deadline.after({}, [this, tag = entry.first, error] { conclude(tag, fail(error)); });
    }
  }

  void conclude(std::uint64_t tag, Result<pb::Reply> outcome) {
    const auto found = open_.find(tag);
    if (found == open_.end()) return;
    const OnReply on_reply = std::move(found->second.on_reply);
    open_.erase(found);
    if (on_reply) on_reply(std::move(outcome));
  }

  Loop loop_;
  Contact contact_;
  std::string clusters_;
  bool expect_controller_;                      // There is a configuration, or a daemon has been seen.
  std::vector<std::optional<Error>> troubles_;  // The last of each way.
  std::optional<net::LeaderLink> link_;
  pb::Request answered_;  // The controller has yet to be told that it may forget the replies to these.
  std::map<std::uint64_t, Open> open_;
  std::uint64_t last_tag_ = 0;
  net::CarriedChannels carried_{loop_, [this](pb::CarriedFrame frame) {
                                  pb::Request request;
                                  *request.mutable_carried() = std::move(frame);
                                  if (connection() != nullptr) connection()->send(request);
                                }};
  std::uint64_t channels_opened_ = 0;
};

}  // namespace

Result<Contact> ControllerClient::own_contact() {
  if (const auto& container = enclosing_container())
    return Contact{.cluster = container->cluster(), .container_node = container->node()};
  return load_contact(find_config());
}

std::unique_ptr<ControllerClient> ControllerClient::open(Contact contact, std::string clusters) {
  const bool configured = !contact.config_folder.empty() || contact.joined || contact.container_node;
  return std::make_unique<RedialingClient>(std::move(contact), configured, std::move(clusters));
}

Result<std::unique_ptr<ControllerClient>> ControllerClient::open(std::string clusters) {
  return open(SPUR_TRY(own_contact()), std::move(clusters));
}

}  // namespace spur
