// Notices GPU device files that appear after the agent has started, as they do when the driver is loaded late.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "event/loop.hpp"

namespace spur::agent {

class DeviceWatch {
 public:
  // `declared` are the files that gres.conf names. `on_new_files` is called again and again until it returns true.
  DeviceWatch(Loop& loop, std::vector<std::string> declared, std::function<bool()> on_new_files);

 private:
  std::set<std::string> present() const;
  void look();

  std::vector<std::string> patterns_;
  std::function<bool()> on_new_files_;
  std::set<std::string> seen_;  // A file that goes and comes back is the GpuWatch's business.
  Timer timer_;
};

}  // namespace spur::agent
