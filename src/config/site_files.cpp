#include "config/site_files.hpp"

#include <cerrno>

#include "base/replace.hpp"
#include "config/cluster_keys.hpp"
#include "config/gres_file.hpp"
#include "config/lines.hpp"
#include "config/slurm_file.hpp"

namespace spur {
namespace {

Status read_cgroup_file(const std::string& path, std::string_view text, Site& site) {
  const auto take = [&](const config::Line& line) -> Status {
    return config::apply_pairs(config::cgroup_keys(), SPUR_TRY(line.pairs()), line, site, site.warnings);
  };
  return config::LineReader(take).read(path, text);
}

// A file beside slurm.conf, which a site need not have.
Status read_companion(std::string_view name, Status (*read)(const std::string&, std::string_view, Site&), Site& site) {
  const std::string path = config::beside(*site.path, name);
  const Result<std::string> text = config::read_config_file(path);
  if (text) return read(path, *text, site);
  return text.error().system_error == ENOENT ? Status() : fail(text.error());
}

}  // namespace

Result<Site> load_site(const std::optional<std::string>& path) {
  if (!path) return config::read_slurm_file(std::nullopt, "");
  const std::string text = SPUR_TRY(config::read_config_file(*path));
  Site site = SPUR_TRY(config::read_slurm_file(path, text));
  if (trim(text).empty()) site.warnings.push_back(*path + ": the file is empty, so every setting has its default");
  SPUR_CHECK(read_companion("gres.conf", config::read_gres_file, site));
  SPUR_CHECK(read_companion("cgroup.conf", read_cgroup_file, site));
  return site;
}

Result<Site> parse_site(std::string_view slurm_conf, std::optional<std::string_view> gres_conf) {
  Site site = SPUR_TRY(config::read_slurm_file("slurm.conf", slurm_conf));
  if (gres_conf) SPUR_CHECK(config::read_gres_file("gres.conf", *gres_conf, site));
  return site;
}

std::string node_path(std::string_view pattern, std::string_view node, std::string_view host) {
  return replace_all(replace_all(pattern, "%n", node), "%h", host);
}

}  // namespace spur
