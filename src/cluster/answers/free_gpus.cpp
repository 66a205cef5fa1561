// `spur free`: what the nodes have, by type of GPU and by partition, and how much of it the caller could start on.
#include <algorithm>
#include <numeric>

#include "cluster/admission.hpp"
#include "cluster/answers/offers.hpp"
#include "cluster/answers/partition_patterns.hpp"
#include "cluster/answers/stock.hpp"
#include "cluster/queueing.hpp"
#include "cluster/requests.hpp"
#include "cluster/terms.hpp"
#include "model/capacity.hpp"
#include "scheduler/node_fit.hpp"

namespace spur {
namespace answers {
namespace {

using Form = Offers::Form;

// A trial costs in proportion to its nodes.
constexpr std::size_t kWidestOffer = 128;

void add_stock(pb::Stock& stock, std::uint64_t total, std::uint64_t unused, bool is_available) {
  stock.set_total(stock.total() + total);
  if (is_available) stock.set_free(stock.free() + unused);
  if (!is_available) stock.set_unavailable(stock.unavailable() + unused);
}

// What each node of a partition has free of one thing.
struct Spare {
  void add(std::uint32_t amount) {
    if (amount != 0) by_node.push_back(amount);
  }
  std::uint32_t on_one_node() const { return by_node.empty() ? 0 : *std::max_element(by_node.begin(), by_node.end()); }
  std::uint32_t in_widest_offer() {
    std::sort(by_node.rbegin(), by_node.rend());
    return std::accumulate(by_node.begin(), by_node.begin() + std::min(by_node.size(), kWidestOffer), 0U);
  }

  std::vector<std::uint32_t> by_node;
};

struct SpareGpus {
  Spare whole;
  std::uint32_t shards = 0;  // The most on one card.
};

// More GPUs, or else more shards, or else more time.
bool is_larger(const pb::Offer& a, const pb::Offer& b) {
  const auto measure = [](const pb::Offer& it) {
    return std::tuple(it.gpus(), it.shards(), run_length(as_limit(it.time_limit_minutes())));
  };
  return measure(a) > measure(b);
}

class Stocktaking {
 public:
  Stocktaking(State& state, const Call& call, pb::JobSpec terms, Constraint constraint, pb::FreeList& list)
      : state_(state),
        request_(call.request.list_free()),
        constraint_(std::move(constraint)),
        offers_(state, call.caller, std::move(terms)),
        list_(list) {}

  // GPUs are what the allowance of work goes to first.
  void run(const std::vector<const Pool*>& pools) {
    std::vector<Spare> cpus;
    std::vector<std::map<std::string, SpareGpus>> gpus(pools.size());
    cpus.reserve(pools.size());
    for (std::size_t i = 0; i < pools.size(); ++i) cpus.push_back(count_partition(*pools[i], gpus[i]));
    for (const auto& [node, is_open] : nodes_) count_gpus(state_.machine(node), is_open);
    for (std::size_t i = 0; i < pools.size(); ++i) {
      for (auto& [type, spare] : gpus[i]) offer_gpus(*pools[i], spare, types_.at(type));
    }
    for (std::size_t i = 0; i < pools.size(); ++i)
      offer_cpus(*pools[i], cpus[i], *list_.mutable_partitions(static_cast<int>(i)));
    for (auto& [type, entry] : types_) *list_.add_gpu_types() = std::move(entry);
    if (offers_.gave_up()) list_.set_cut_short(true);
  }

 private:
  bool is_wanted(const pb::Gpu& gpu) const {
    const auto& types = request_.gpu_types();
    const auto is_its_type = [&](const std::string& type) { return equal_ignoring_case(type, gpu.type()); };
    return gpu.memory_mb() >= request_.job().resources().gpu_memory_mb() &&
           (types.empty() || std::any_of(types.begin(), types.end(), is_its_type));
  }

  bool is_within_reach(const Machine& machine) const {
    const pb::Reservation* reservation = reservation_of(state_, request_.job());
    const bool any_nodes = reservation != nullptr && (reservation->flexible() || reservation->any_nodes());
    return machine.in_service && bookings_admit(machine.bookings, request_.job().reservation(), any_nodes,
                                                {state_.now, state_.now + Seconds{1}});
  }

  Spare count_partition(const Pool& pool, std::map<std::string, SpareGpus>& gpus) {
    pb::FreeList::Partition& entry = *list_.add_partitions();
    entry.set_name(pool.partition.name());
    Spare cpus;
    for (const NodeId id : *pool.nodes) {
      const Machine& machine = state_.machine(id);
      if (!constraint_.each_node.holds(machine.features)) continue;
      const bool is_open = pool.partition.state() == pb::Partition::UP && is_within_reach(machine);
      nodes_[id] |= is_open;
      const pb::Hardware& hardware = machine.hardware;
      const std::uint32_t idle_cpus =
          effective_cpus(hardware) - std::min(effective_cpus(hardware), machine.load.busy_cpus());
      add_stock(*entry.mutable_nodes(), 1, machine.holdings.empty() ? 1 : 0, is_open);
      add_stock(*entry.mutable_cpus(), effective_cpus(hardware), idle_cpus, is_open);
      add_stock(*entry.mutable_memory_mb(), effective_memory_mb(hardware), free_memory_mb(machine), is_open);
      // Where jobs share CPUs, the busy ones may be had too.
      if (is_open) cpus.add(pool.partition.always_share_cpus() ? effective_cpus(hardware) : idle_cpus);

      std::map<std::string_view, std::uint32_t> idle_here;
      for (int index = 0; index < hardware.gpus_size(); ++index) {
        if (!is_wanted(hardware.gpus(index))) continue;
        add_gpu(machine, index, is_open, *entry.mutable_gpus());
        SpareGpus& spare = gpus[hardware.gpus(index).type()];
        if (!is_open) continue;
        spare.shards = std::max(spare.shards, free_shards(machine, index));
        if (machine.load.gpu(index).idle()) ++idle_here[hardware.gpus(index).type()];
      }
      for (const auto& [type, idle] : idle_here) gpus[std::string(type)].whole.add(idle);
    }
    return cpus;
  }

  static void add_gpu(const Machine& machine, int index, bool is_open, pb::Stock& stock) {
    const bool is_fenced = !machine.fenced.gpu(index).idle();
    add_stock(stock, 1, is_fenced || machine.load.gpu(index).idle() ? 1 : 0, is_open && !is_fenced);
  }

  void count_gpus(const Machine& machine, bool is_open) {
    for (int index = 0; index < machine.hardware.gpus_size(); ++index) {
      const pb::Gpu& gpu = machine.hardware.gpus(index);
      if (!is_wanted(gpu)) continue;
      pb::FreeList::GpuType& entry = types_[gpu.type()];
      entry.set_type(gpu.type());
      entry.set_memory_mb(entry.gpus().total() == 0 ? gpu.memory_mb() : std::min(entry.memory_mb(), gpu.memory_mb()));
      add_gpu(machine, index, is_open, *entry.mutable_gpus());
      const bool is_fenced = !machine.fenced.gpu(index).idle();
      add_stock(*entry.mutable_shards(), gpu.shards(), is_fenced ? gpu.shards() : free_shards(machine, index),
                is_open && !is_fenced);
    }
  }

  // The widest is the one for a single node, unless several have more.
  std::optional<pb::Offer> widest(const Offers::Wish& wish, Spare& spare, std::uint32_t on_one_node) {
    if (spare.by_node.size() < 2 || spare.in_widest_offer() <= on_one_node) return std::nullopt;
    if (spare.by_node.size() > kWidestOffer) list_.set_cut_short(true);
    return offers_.largest(wish, spare.in_widest_offer());
  }

  void offer_gpus(const Pool& pool, SpareGpus& spare, pb::FreeList::GpuType& entry) {
    entry.add_partitions(pool.partition.name());
    const auto wish = [&](Form form) { return Offers::Wish{&pool, form, entry.type()}; };
    const auto keep = [](const std::optional<pb::Offer>& offer, pb::Offer& best) {
      if (is_larger(*offer, best)) best = *offer;
    };
    std::optional<pb::Offer> narrow = offers_.largest(wish(Form::kGpusOnOneNode), spare.whole.on_one_node());
    if (!narrow && entry.largest().gpus() == 0) narrow = offers_.largest(wish(Form::kShards), spare.shards);
    if (narrow) keep(narrow, *entry.mutable_largest_on_one_node());
    if (narrow) keep(narrow, *entry.mutable_largest());
    const std::uint32_t on_one_node = narrow ? narrow->gpus() : 0;
    const std::optional<pb::Offer> wide = widest(wish(Form::kGpus), spare.whole, on_one_node);
    if (wide && wide->gpus() > on_one_node) keep(wide, *entry.mutable_largest());

    if (entry.has_largest()) {
      entry.clear_obstacle();
    } else if (entry.obstacle().empty() && (spare.whole.on_one_node() != 0 || spare.shards != 0)) {
      entry.set_obstacle(
          offers_.obstacle_to(wish(spare.whole.on_one_node() != 0 ? Form::kGpusOnOneNode : Form::kShards)));
    }
  }

  void offer_cpus(const Pool& pool, Spare& spare, pb::FreeList::Partition& entry) {
    if (const std::optional<pb::Offer> narrow = offers_.largest({&pool, Form::kCpusOnOneNode}, spare.on_one_node()))
      *entry.mutable_largest() = *entry.mutable_largest_on_one_node() = *narrow;
    const std::optional<pb::Offer> wide = widest({&pool, Form::kTasks}, spare, entry.largest().cpus());
    if (wide && wide->cpus() > entry.largest().cpus()) *entry.mutable_largest() = *wide;
    if (!entry.has_largest() && entry.cpus().free() + entry.cpus().unavailable() != 0)
      entry.set_obstacle(offers_.obstacle_to({&pool, Form::kTasks}));
  }

  State& state_;
  const pb::ListFree& request_;
  Constraint constraint_;
  Offers offers_;
  pb::FreeList& list_;
  std::map<NodeId, bool> nodes_;  // Whether any of the partitions would start a job there.
  std::map<std::string, pb::FreeList::GpuType> types_;
};

Result<std::vector<const Pool*>> pools_in_view(const State& state, const Caller& caller, const std::string& list) {
  std::vector<const Pool*> pools;
  const auto is_shown = [&](const Pool& pool) {
    return !pool.partition.hidden() && (admits_groups(pool.partition, caller) || is_operator(state, caller));
  };
  for (const NamedPool& named : SPUR_TRY(pools_named(state, list))) {
    if (named.outright || is_shown(*named.pool)) pools.push_back(named.pool);
  }
  for (const Pool& pool : state.pools) {
    if (list.empty() && is_shown(pool)) pools.push_back(&pool);
  }
  return pools;
}

// Only what the command offers: anything else would be left out of the offers' options.
pb::JobSpec terms_in(const pb::JobSpec& asked) {
  pb::JobSpec terms;
  if (asked.has_time_limit_minutes()) terms.set_time_limit_minutes(asked.time_limit_minutes());
  terms.set_account(asked.account());
  terms.set_qos(asked.qos());
  terms.set_reservation(asked.reservation());
  terms.mutable_resources()->set_constraint(asked.resources().constraint());
  if (asked.resources().has_gpu_memory_mb())
    terms.mutable_resources()->set_gpu_memory_mb(asked.resources().gpu_memory_mb());
  return terms;
}

Status check_gpu_types(const State& state, const pb::ListFree& request) {
  if (request.gpu_types().empty()) return {};
  std::set<std::string> types;
  for (const Machine& machine : state.scheduler.machines()) {
    for (const pb::Gpu& gpu : machine.hardware.gpus()) types.insert(to_lower(gpu.type()));
  }
  types.erase("");
  for (const std::string& type : request.gpu_types()) {
    if (types.contains(to_lower(type))) continue;
    return fail(Error{.message = fmt::format("there is no GPU of type '{}'", type),
                      .cure = types.empty() ? "" : "the types are " + join(types, ", ")});
  }
  return {};
}

}  // namespace
}  // namespace answers

Answer list_free(State& state, const Call& call) {
  constexpr int kMostGpuTypes = 64;
  const pb::ListFree& request = call.request.list_free();
  const pb::JobSpec& asked = request.job();
  if (const Visibility visibility(state, call.caller); visibility.hidden().nodes || visibility.hidden().partitions)
    return denied("PrivateData hides the nodes or the partitions");
  SPUR_CHECK(check_spec(asked));
  SPUR_CHECK(check_names(state, asked.resources()));
  SPUR_CHECK(named_reservation(state, asked));
  if (request.gpu_types_size() > kMostGpuTypes) return fail("at most {} types of GPU can be named", kMostGpuTypes);
  SPUR_CHECK(answers::check_gpu_types(state, request));
  const std::vector<const Pool*> pools = SPUR_TRY(answers::pools_in_view(state, call.caller, asked.partitions()));
  Constraint constraint;
  if (!asked.resources().constraint().empty()) constraint = SPUR_TRY(parse_constraint(asked.resources().constraint()));
  pb::Reply reply;
  answers::Stocktaking(state, call, answers::terms_in(asked), std::move(constraint), *reply.mutable_free()).run(pools);
  return reply;
}

}  // namespace spur
