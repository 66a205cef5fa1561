// What `--remote` has the far machine's sh do. It may have Spur or Slurm, and needs nothing else of ours.
#pragma once

#include <string>
#include <vector>

namespace spur::cli {

struct FarSubmission {
  std::vector<std::string> words;  // For sbatch, without any of the options below.
  bool native = false;
  bool follow = false;
  bool parsable = false;
  bool json = false;
  bool quiet = false;
  bool wait = false;
};

// Its arguments are those of the far rsync.
std::string script_to_receive(const std::string& folder);

std::string script_to_submit(const std::string& folder, const FarSubmission& submission);

}  // namespace spur::cli
