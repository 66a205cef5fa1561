#include "cli/up/agent_unit.hpp"

#include "base/host.hpp"
#include "base/process.hpp"

namespace spur::cli {
namespace {

Status order_systemd(const std::string& verb) {
  const Process systemctl =
      SPUR_TRY(Process::start_in_foreground({.command = {"systemctl", "--quiet", verb, "spurd"}}));
  if (systemctl.reap() == 0) return {};
  return fail(Error{.message = fmt::format("`systemctl {} spurd` failed", verb), .cure = "see `journalctl -u spurd`"});
}

}  // namespace

bool has_agent_unit() {
  const std::filesystem::path prefix = install_prefix();
  // systemd looks for units beneath these two prefixes only.
  return ::geteuid() == 0 && ::access("/run/systemd/system", F_OK) == 0 &&
         (prefix == "/usr" || prefix == "/usr/local") &&
         ::access((prefix / "lib/systemd/system/spurd.service").c_str(), F_OK) == 0;
}

Status enable_agent_unit() {
  SPUR_CHECK(order_systemd("enable"));
  return order_systemd("restart");
}

Status disable_agent_unit() {
  SPUR_CHECK(order_systemd("disable"));
  return order_systemd("stop");
}

}  // namespace spur::cli
