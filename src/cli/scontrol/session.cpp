#include "cli/scontrol/session.hpp"

#include "base/text.hpp"
#include "cli/listing.hpp"

namespace spur::cli {

Result<ControllerClient*> Session::controller() {
  if (!controller_) controller_ = SPUR_TRY(ControllerClient::open(settings.clusters));
  return controller_.get();
}

Result<pb::Reply> Session::call(pb::Request request) { return SPUR_TRY(controller())->call(std::move(request)); }

Status Session::order(pb::Request request, std::string_view context) {
  const Result<pb::Reply> reply = call(std::move(request));
  return reply ? Status{} : fail_in(context, reply.error());
}

Status Session::print(std::string_view text) {
  const int printed = SPUR_TRY(print_output(text));
  if (printed != 0) {
    status = printed;
    finished = true;
  }
  return {};
}

void Session::complain(const Error& error) {
  print_bare_error(invocation, error);
  status = 1;
}

Assignment::Assignment(std::string_view word)
    : key(word.substr(0, word.find('='))), has_value(key.size() < word.size()) {
  if (has_value) value = word.substr(key.size() + 1);
}

}  // namespace spur::cli
