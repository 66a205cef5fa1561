// Which of a node's free GPUs and CPUs go together: GPUs that are linked to each other, and the cores next to them.
// Candidates ascend, and so do the results. With too few candidates, all are given.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "proto/hardware.pb.h"

namespace spur {

std::uint32_t socket_of_core(const pb::Hardware& hardware, std::uint32_t core);

// The set with the most links among itself and `already_taken`. Among equals, the one on the fewest NUMA nodes and
// sockets, then the one that leaves the best-connected rest, then the lowest. Beyond a dozen candidates the search is
// greedy.
std::vector<std::uint32_t> best_linked_gpus(const pb::Hardware& hardware, std::span<const std::uint32_t> candidates,
                                            std::size_t count, std::span<const std::uint32_t> already_taken);

// Logical CPUs next to the GPUs, in proportion to how many are on each NUMA node, and in whole cores as far as they go.
// When those run out, the rest of the GPUs' sockets. Without GPUs, or without knowing where they are, the lowest.
std::vector<std::uint32_t> nearest_cpus(const pb::Hardware& hardware, std::span<const std::uint32_t> candidates,
                                        std::size_t count, std::span<const std::uint32_t> gpus);

}  // namespace spur
