// What squeue and sinfo do alike: their shared options, the lines above a table, and showing it again and again.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/text.hpp"
#include "cli/command.hpp"
#include "client/controller_client.hpp"
#include "views/table/table.hpp"

namespace spur::cli {

struct ListingSettings {
  InfoRequest info_request = InfoRequest::kNone;
  bool list_letters = false;
  bool list_names = false;
  bool list_states = false;
  std::string clusters;
  std::optional<Format> format;
  std::optional<Format> usual_format;  // The environment's, which gives way to the options that imply one.
  std::optional<std::string> sort;
  std::optional<Seconds> interval;
  bool with_hidden = false;
  bool no_header = false;
  bool no_convert = false;
  bool long_format = false;
  bool json = false;
};

// Like parse_options(), but keeps the environment's format apart.
template <class Options, class Settings>
Result<std::vector<std::string>> parse_listing_options(const Options& table, const Invocation& invocation,
                                                       Settings& settings) {
  const std::vector<OptionSyntax> syntax = syntax_of(table);
  ScannedWords scanned = SPUR_TRY(scan_words(syntax, invocation.words, Operands::kAnywhere));
  SPUR_CHECK(apply_options(table, scan_environment(syntax), settings));
  settings.usual_format = std::exchange(settings.format, std::nullopt);
  SPUR_CHECK(apply_options(table, scanned.options, settings));
  return std::move(scanned.operands);
}

template <Format::Kind Kind, class Settings>
Status set_format(Settings& settings, std::string_view value) {
  settings.format = Format{Kind, std::string(value)};
  return {};
}

template <class Settings>
Status set_interval(Settings& settings, std::string_view value) {
  const std::uint32_t seconds = to_integer<std::uint32_t>(value).value_or(0);
  if (seconds == 0) return fail("--iterate={} is not a number of seconds above 0", value);
  settings.interval = Seconds{seconds};
  return {};
}

template <class Settings>
Status set_hide(Settings& settings, std::string_view /*value*/) {
  settings.with_hidden = false;
  return {};
}

// --json may name one of Slurm's data parsers. There is one form here, that of the newest.
template <class Settings>
Status set_json(Settings& settings, std::string_view value) {
  if (!value.empty() && !value.starts_with("v0.0.4")) return fail("--json={} is not supported", value);
  settings.json = true;
  return {};
}

// Writes to standard output, and gives a command's exit status.
Result<int> print_output(std::string_view text);
// This is for the earlier parts of a long output. If one cannot be written, print_output() reports it with the last.
void print_part(std::string_view text);

// Prints an error's message without the command's name before it, as Slurm does with some, and then its hints.
void print_bare_error(const Invocation& invocation, const Error& error);

// The answer to --helpformat, --helpFormat or --helpstate, if one was asked.
std::optional<std::string> answer_listing_help(const ListingSettings& settings, std::span<const FieldName> fields,
                                               std::span<const std::string> states);

void complain_of_unknown_letters(const Invocation& invocation, const Layout& layout);

// Prints what `render` makes, once or at intervals. It returns the last part, and may print earlier ones. Its errors
// are printed bare.
using Render = std::function<Result<std::string>(ControllerClient&, View&, const PrintPart&)>;
Result<int> run_listing(const Invocation& invocation, const ListingSettings& settings, const Render& render);

}  // namespace spur::cli
