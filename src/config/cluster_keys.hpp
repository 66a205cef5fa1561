// The keys of slurm.conf that concern the whole cluster, apart from those of contact.hpp, and those of cgroup.conf.
#pragma once

#include <span>

#include "config/keys.hpp"
#include "model/site.hpp"

namespace spur::config {

std::span<const Key<Site>> cluster_keys();
std::span<const Key<Site>> cgroup_keys();

}  // namespace spur::config
