// The commands and agents that wait on a controller which does not lead, so that they hear at once when it does.
#pragma once

#include <functional>
#include <list>
#include <vector>

#include "net/link.hpp"
#include "proto/control.pb.h"

namespace spur {

class WaitingCallers {
 public:
  using Notify = std::function<pb::Notice(const net::Peer&)>;

  explicit WaitingCallers(Notify notice_for) : notice_for_(std::move(notice_for)) {}

  void admit(net::Link link);
  // They dial again.
  void dismiss(const std::function<bool(const net::Peer&)>& is_meant);
  std::vector<net::Link> take_all();

 private:
  void answer(std::list<net::Link>::iterator link, std::string_view frame);

  Notify notice_for_;
  std::list<net::Link> links_;
};

}  // namespace spur
