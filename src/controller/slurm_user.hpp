// The user that the controller runs as.
#pragma once

#include <filesystem>

#include "cluster/cluster.hpp"

namespace spur {

// Makes the state folder if it is missing. Then root becomes SlurmUser for good, with that user's groups, and a folder
// that it has just made goes to that user. Anyone else stays who they are.
Result<Identity> become_slurm_user(const Contact& contact, const std::filesystem::path& state_folder);

}  // namespace spur
