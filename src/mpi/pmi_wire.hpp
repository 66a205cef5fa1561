// The two text forms of PMI.
//
//   PMI-1   cmd=put key=a value=b\n
//   PMI-2   26    cmd=kvs-put;key=a;value=b;      after its length in six characters, and with ";;" for a ";"
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/result.hpp"

namespace spur::mpi {

enum class PmiVersion { k1, k2 };

struct PmiCommand {
  std::string name;
  std::vector<std::pair<std::string, std::string>> fields;

  // Empty if there is none.
  std::string field(std::string_view key) const;
};

// Removes the first command from `input`, if all of it is there.
Result<std::optional<PmiCommand>> take_pmi_command(PmiVersion version, std::string& input);

std::string format_pmi_command(PmiVersion version, const PmiCommand& command);

// The value of PMI_process_mapping: (vector,(FIRST_NODE,NODES,RANKS_ON_EACH),...), which a reader repeats until every
// rank has a node.
std::string format_process_mapping(std::span<const std::uint32_t> node_of_rank);

}  // namespace spur::mpi
