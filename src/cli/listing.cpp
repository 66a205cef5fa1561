#include "cli/listing.hpp"

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <thread>

#include "base/file.hpp"
#include "syntax/times.hpp"

namespace spur::cli {
namespace {

Status output_so_far;

std::string lines_above_table(const ListingSettings& settings, const View& view) {
  std::string text;
  if (settings.no_header || settings.json) return text;
  if (settings.long_format || settings.interval) text += format_date(wall_clock(), "%a %b %e %T %Y") + '\n';
  if (!settings.clusters.empty()) text += fmt::format("CLUSTER: {}\n", view.cluster);
  return text;
}

}  // namespace

void print_part(std::string_view text) {
  if (output_so_far) output_so_far = write_all(STDOUT_FILENO, text);
}

Result<int> print_output(std::string_view text) {
  print_part(text);
  const Status written = std::exchange(output_so_far, {});
  if (written) return 0;
  // `squeue | head` is no mistake.
  if (written.error().system_error == EPIPE) return 128 + SIGPIPE;
  return fail(written.error());
}

void print_bare_error(const Invocation& invocation, const Error& error) {
  print_preface(invocation, error);
  std::fputs((printable(error.message) + '\n').c_str(), stderr);
  print_hints(invocation, error);
}

std::optional<std::string> answer_listing_help(const ListingSettings& settings, std::span<const FieldName> fields,
                                               std::span<const std::string> states) {
  if (settings.list_letters) return list_field_letters(fields);
  if (settings.list_names) return list_field_names(fields);
  if (settings.list_states) return in_four_columns(states);
  return std::nullopt;
}

void complain_of_unknown_letters(const Invocation& invocation, const Layout& layout) {
  for (const char letter : layout.unknown_letters) {
    print_error(invocation, {.message = fmt::format("Invalid job format specification: {}", letter),
                             .cure = "--helpformat lists the letters"});
  }
}

Result<int> run_listing(const Invocation& invocation, const ListingSettings& settings, const Render& render) {
  const std::unique_ptr<ControllerClient> controller = SPUR_TRY(ControllerClient::open(settings.clusters));
  View view;
  if (settings.no_convert) view.unit = 'M';
  while (true) {
    bool has_begun = false;
    const PrintPart print = [&](std::string_view part) {
      if (!std::exchange(has_begun, true)) print_part(lines_above_table(settings, view));
      print_part(part);
    };
    Result<std::string> text = render(*controller, view, print);
    if (!text) {
      print_bare_error(invocation, text.error());
      return 1;
    }
    if (!has_begun) text->insert(0, lines_above_table(settings, view));
    if (settings.interval) *text += '\n';
    const int status = SPUR_TRY(print_output(*text));
    if (status != 0 || !settings.interval) return status;
    std::this_thread::sleep_for(*settings.interval);
  }
}

}  // namespace spur::cli
