#include "base/result.hpp"

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <system_error>

namespace spur {

Failed fail_errno(std::string_view what) {
  const int number = errno;
  return fail(
      Error{.message = fmt::format("{}: {}", what, std::generic_category().message(number)), .system_error = number});
}

Failed fail_in(std::string_view context, Error error) {
  error.message = fmt::format("{}: {}", context, error.message);
  return fail(std::move(error));
}

std::string describe(const Error& error) {
  std::string line = error.message;
  if (!error.cause.empty()) line += ": " + error.cause;
  if (!error.cure.empty()) line += "; " + error.cure;
  return line;
}

void invariant_broken(const char* condition, const char* file, int line) {
  std::fprintf(stderr, "spur: internal error at %s:%d: %s does not hold\n", file, line, condition);
  std::abort();
}

}  // namespace spur
