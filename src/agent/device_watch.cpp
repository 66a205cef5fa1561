#include "agent/device_watch.hpp"

#include <algorithm>

#include "base/file.hpp"

namespace spur::agent {
namespace {

constexpr Seconds kBetweenLooksAtDevices{2};

}  // namespace

DeviceWatch::DeviceWatch(Loop& loop, std::vector<std::string> declared, std::function<bool()> on_new_files)
    : patterns_(std::move(declared)), on_new_files_(std::move(on_new_files)), timer_(loop) {
  patterns_.insert(patterns_.end(), {"/dev/nvidia[0-9]*", "/dev/nvidia-caps/*", "/dev/dri/renderD*"});
  seen_ = present();
  timer_.after(kBetweenLooksAtDevices, [this] { look(); });
}

std::set<std::string> DeviceWatch::present() const {
  std::set<std::string> files;
  for (const std::string& pattern : patterns_) {
    for (std::string& file : files_matching(pattern)) files.insert(std::move(file));
  }
  return files;
}

void DeviceWatch::look() {
  std::set<std::string> files = present();
  if (!std::includes(seen_.begin(), seen_.end(), files.begin(), files.end()) && on_new_files_()) seen_.merge(files);
  timer_.after(kBetweenLooksAtDevices, [this] { look(); });
}

}  // namespace spur::agent
