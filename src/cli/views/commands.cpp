#include "cli/views/commands.hpp"

namespace spur::cli {

std::vector<const Command*> views_commands() {
  return {&kSqueue, &kSinfo, &kShow, &kScancel, &kSacct, &kScontrol, &kSdiag, &kSacctmgr};
}

}  // namespace spur::cli
