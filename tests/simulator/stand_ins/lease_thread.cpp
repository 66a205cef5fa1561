// controller/standby/lease_thread.hpp, on the World's queue.
#include "controller/standby/lease_thread.hpp"

#include "simulator/world.hpp"

namespace spur {

Duration time_since_boot() { return sim::World::current().now().time_since_epoch(); }

struct LeaseThread::Impl {
  explicit Impl(Leadership& own) : leadership(own), timer(sim::World::current().running()->loop) {}

  // A thread wakes a little late, so it may come before or after the loop's.
  void step_after(Duration pause) {
    timer.after(pause + sim::World::current().dice.up_to(Duration{20}), [this] { step_after(leadership.step()); });
  }

  Leadership& leadership;
  Timer timer;
};

LeaseThread::LeaseThread(Leadership& leadership) : impl_(std::make_unique<Impl>(leadership)) { hurry(); }
LeaseThread::~LeaseThread() = default;
void LeaseThread::hurry() { impl_->step_after({}); }

}  // namespace spur
