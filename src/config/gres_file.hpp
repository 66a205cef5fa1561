// gres.conf: which devices stand behind a node's generic resources.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "config/keys.hpp"
#include "model/site.hpp"

namespace spur::config {

struct GresFileLine {
  std::vector<std::string> nodes;
  pb::GresLine gres;
};

std::span<const Key<GresFileLine>> gres_keys();

// Fills in site.gres, and adds to site.warnings.
Status read_gres_file(const std::string& path, std::string_view text, Site& site);

}  // namespace spur::config
