#include "scheduler/queue/shape_catalog.hpp"

#include <fmt/compile.h>

#include <algorithm>

namespace spur {
namespace {

constexpr std::size_t kSpareEntries = 512;

class Key {
 public:
  template <class Format, class... Values>
  void add(Format format, const Values&... values) {
    fmt::format_to(fmt::appender(text_), format, values...);
  }
  void add_text(const std::string& text) { add(FMT_COMPILE(" {} {}"), text.size(), text); }
  std::string text() const { return fmt::to_string(text_); }

 private:
  fmt::memory_buffer text_;
};

// This has all that Shape::make() reads of a request, but for what ShapeQueue::shape() puts in afterwards.
std::string form_key(const QueueRequest& request, bool user_matters) {
  Key key;
  for (const QueueRequest::Component& component : request.components) {
    const JobAssoc& assoc = component.assoc;
    const MemoryCeiling& ceiling = component.memory_ceiling;
    key.add(FMT_COMPILE(" {} {} {:d}{:d}{:d}"), user_matters ? assoc.user : 0, assoc.qos_flags,
            component.waits_for_switches, assoc.any_nodes, ceiling.is_shared);
    if (ceiling.per_node) key.add(FMT_COMPILE("n{}"), *ceiling.per_node);
    if (ceiling.per_job) key.add(FMT_COMPILE("j{}"), *ceiling.per_job);
    key.add_text(component.partition->record.name());
    key.add_text(assoc.reservation);
    key.add_text(component.resources->SerializeAsString());
  }
  return key.text();
}

std::string owner_key(const QueueRequest& request) {
  Key key;
  for (const QueueRequest::Component& component : request.components) {
    const JobAssoc& assoc = component.assoc;
    key.add(FMT_COMPILE(" {} {} {} {} {} {:d}{:d}"), assoc.user, assoc.association, assoc.qos_flags, assoc.site_factor,
            assoc.nice, assoc.flexible, assoc.any_nodes);
    if (assoc.priority) key.add(FMT_COMPILE("p{}"), *assoc.priority);
    for (const std::string* text :
         {&assoc.account, &assoc.qos, &assoc.partition_qos, &assoc.licenses, &assoc.reservation})
      key.add_text(*text);
  }
  return key.text();
}

std::uint32_t minutes_in(std::optional<Minutes> limit) {
  return static_cast<std::uint32_t>(limit.value_or(Minutes{0}).count());
}

}  // namespace

Shape ShapeQueue::shape() const {
  Shape own = form->shape;
  own.time_limit = as_limit(time_limit_minutes);
  own.min_time = as_limit(min_time_minutes);
  for (std::size_t i = 0; i < own.components.size(); ++i) {
    own.components[i].assoc = owner->components[i];
    own.components[i].demand.user = owner->components[i].user;
  }
  return own;
}

Result<ShapeQueueRef> ShapeCatalog::find(const QueueRequest& request) {
  if (forms_.size() + shape_queues_.size() > kSpareEntries + 2 * kept_by_last_sweep_) drop_unused();
  std::shared_ptr<Form> form = form_for(request);
  if (form->misfit) return fail(*form->misfit);
  ShapeQueue wanted{.form = std::move(form),
                    .owner = owner_for(request),
                    .time_limit_minutes = minutes_in(request.time_limit),
                    .min_time_minutes = minutes_in(request.min_time),
                    .throttle = request.throttle};
  if (const auto known = shape_queues_.find(wanted); known != shape_queues_.end()) return *known;
  return *shape_queues_.insert(std::make_shared<ShapeQueue>(std::move(wanted))).first;
}

std::shared_ptr<Form> ShapeCatalog::form_for(const QueueRequest& request) {
  std::shared_ptr<Form>& form = forms_[form_key(request, sched_nodes_.some_serve_one_user())];
  if (form && form->made_in == sched_nodes_.surveys()) return form;
  if (!form) form = std::make_shared<Form>(Form{.serial = ++last_serial_});
  ++forms_made_;
  form->made_in = sched_nodes_.surveys();
  Result<Shape> shape = Shape::make(request, sched_nodes_, policy_);
  form->misfit = shape ? nullptr : std::make_unique<Error>(std::move(shape.error()));
  if (!shape) return form;
  form->shape = std::move(*shape);
  form->lane = form->shape.lane();
  return form;
}

std::shared_ptr<const Owner> ShapeCatalog::owner_for(const QueueRequest& request) {
  std::shared_ptr<const Owner>& known = owners_[owner_key(request)];
  if (known) return known;
  Owner owner{.serial = ++last_serial_};
  for (const QueueRequest::Component& component : request.components) owner.components.push_back(component.assoc);
  return known = std::make_shared<Owner>(std::move(owner));
}

// The catalog's own reference is the only one to what is unused.
void ShapeCatalog::drop_unused() {
  std::erase_if(shape_queues_, [](const ShapeQueueRef& it) { return it.use_count() == 1; });
  std::erase_if(forms_, [](const auto& it) { return it.second.use_count() == 1; });
  std::erase_if(owners_, [](const auto& it) { return it.second.use_count() == 1; });
  kept_by_last_sweep_ = forms_.size() + shape_queues_.size();
}

std::vector<ShapeQueueRef> ShapeCatalog::occupied() const {
  std::vector<ShapeQueueRef> found;
  std::copy_if(shape_queues_.begin(), shape_queues_.end(), std::back_inserter(found),
               [](const ShapeQueueRef& it) { return !it->jobs.empty(); });
  return found;
}

}  // namespace spur
