#include "controller/standby/waiting_callers.hpp"

namespace spur {

void WaitingCallers::admit(net::Link link) {
  const auto place = links_.insert(links_.end(), std::move(link));
  place->connection->start({.on_frame = [this, place](std::string_view frame) { answer(place, frame); },
                            .on_close = [this, place](net::Closure /*closure*/) { links_.erase(place); }});
}

void WaitingCallers::answer(std::list<net::Link>::iterator link, std::string_view frame) {
  net::Connection& connection = *link->connection;
  const pb::Notice notice = notice_for_(link->peer);
  connection.send(notice);
  // One that took us for the leader must say it all again, and one that does not read gets no memory.
  if (!frame.empty() || connection.backlog() != 0) links_.erase(link);
}

void WaitingCallers::dismiss(const std::function<bool(const net::Peer&)>& is_meant) {
  links_.remove_if([&](const net::Link& link) { return is_meant(link.peer); });
}

std::vector<net::Link> WaitingCallers::take_all() {
  std::vector<net::Link> all(std::make_move_iterator(links_.begin()), std::make_move_iterator(links_.end()));
  links_.clear();
  return all;
}

}  // namespace spur
