// Copying a file to a job's nodes, for sbcast and srun --bcast. It is a step whose tasks write their input to the file,
// so the copy is made with the job's rights and no others.
#pragma once

#include <filesystem>

#include "cli/command.hpp"
#include "client/controller_client.hpp"

namespace spur::cli {

struct Broadcast {
  std::filesystem::path source;
  std::filesystem::path destination;  // A file name pattern. With a last "/", the folder for a file of the same name.
  bool replace = false;
  bool keep_times = false;
  bool verbose = false;
};

// `step` names the job, and perhaps some of its nodes. Each node says for itself what went wrong there.
Status broadcast(const Invocation& invocation, ControllerClient& client, pb::CreateStep step, const Broadcast& file);

}  // namespace spur::cli
