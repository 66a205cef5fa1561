// A snapshot for people to read.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "cli/terminal/grid.hpp"
#include "cli/top/snapshot.hpp"

namespace spur::cli::top {

// A row for each GPU, and beneath one that is shared, a row for each of its jobs.
class GpuRows {
 public:
  GpuRows(const Snapshot& snapshot, const Screen& screen);

  std::size_t size() const { return rows_.size(); }
  // The header, and then those rows. Nothing if `count` is 0.
  std::vector<std::string> lines(std::size_t first, std::size_t count) const;

 private:
  Screen screen_;
  std::vector<std::vector<Styled>> rows_;
  std::map<std::size_t, std::string> causes_;  // On a narrow screen, that of a fault has a row to itself.
};

// "16 GPUs on 4 nodes: 9 busy, 2 idle, 5 free"
std::string summary_of(const Snapshot& snapshot);

}  // namespace spur::cli::top
