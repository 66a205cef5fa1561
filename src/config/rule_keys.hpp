// The keys of slurm.conf that say who may see and do what, and what becomes of a job that fails.
#pragma once

#include <span>
#include <string>

#include "config/keys.hpp"
#include "model/site.hpp"

namespace spur::config {

std::span<const Key<Site>> rule_keys();

// The keys of slurmdbd.conf that bear on what users get or see. The others set up a daemon that Spur does not have.
std::span<const Key<Site>> slurmdbd_keys();

// As `scontrol show config` prints it.
std::string format_private_data(const PrivateData& hidden);

}  // namespace spur::config
