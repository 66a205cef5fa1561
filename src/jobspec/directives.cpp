#include "jobspec/directives.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "jobspec/foreign_directives.hpp"
#include "syntax/cursor.hpp"

namespace spur {
namespace {

// What web pages and word processors put in the place of a space, a dash and a quote.
constexpr std::array<std::string_view, 9> kOddSpaces{"\u00a0", "\u2002", "\u2003", "\u2007", "\u2009",
                                                     "\u200b", "\u202f", "\u3000", "\ufeff"};
constexpr std::array<std::string_view, 6> kOddDashes{"\u2010", "\u2011", "\u2012", "\u2013", "\u2014", "\u2212"};
constexpr std::array<std::string_view, 3> kOddQuotes{"\u2018", "\u201c", "\u201e"};

template <class Characters>
bool skip_any(Cursor& cursor, const Characters& characters) {
  return std::any_of(characters.begin(), characters.end(), [&](std::string_view it) { return cursor.skip(it); });
}

Failed pasted(std::string_view what) {
  return fail(Error{.message = fmt::format("it has a {}", what),
                    .cause = "that happens to text pasted from a web page or a word processor",
                    .cure = "type the line again, or put the value in plain quotes"});
}

// Whether the line looks blank, or like a comment, only because of odd spaces.
bool is_indented_oddly(std::string_view line) {
  Cursor cursor(line);
  while (!cursor.take_while(" \t").empty() || skip_any(cursor, kOddSpaces)) {
  }
  return cursor.at_end() || cursor.skip("#");
}

Status read_directive(std::string_view line, Dialect dialect, Directive& directive) {
  constexpr std::string_view kMark = "#SBATCH";
  Cursor cursor(line);
  const std::string_view first_word = cursor.take_until(" \t");
  if (dialect == Dialect::kSlurm) {
    if (line.starts_with(kMark)) return split_directive(line.substr(kMark.size()), directive);
    // The old spelling, unless it only begins a comment.
    const bool is_old = first_word == "#SLURM" && trim(cursor.rest()).starts_with('-');
    return is_old ? split_directive(cursor.rest(), directive) : Status();
  }
  if (first_word != "#PBS" && first_word != "#BSUB") return {};
  SPUR_CHECK(split_directive(cursor.rest(), directive));
  return first_word == "#PBS" ? translate_pbs(directive) : translate_lsf(directive);
}

}  // namespace

Status split_directive(std::string_view text, Directive& directive) {
  Cursor cursor(text);
  std::optional<std::string> word;
  std::string_view quote;
  const auto add = [&](std::string_view more) { word = word.value_or("").append(more); };
  const auto end_word = [&] {
    if (word) directive.words.push_back(*std::exchange(word, std::nullopt));
  };
  while (!cursor.at_end()) {
    if (cursor.skip("\\")) {
      if (!cursor.at_end()) add(cursor.take(1));
    } else if (!quote.empty()) {
      cursor.skip(quote) ? void(quote = {}) : add(cursor.take(1));
    } else if (cursor.rest().starts_with('"') || cursor.rest().starts_with('\'')) {
      quote = cursor.take(1);
      add("");
    } else if (cursor.rest().starts_with('#')) {
      break;
    } else if (!cursor.take_while(" \t\r").empty()) {
      end_word();
    } else if (skip_any(cursor, kOddSpaces)) {
      return pasted("non-breaking or invisible space");
    } else if ((!word || word->ends_with('=')) && skip_any(cursor, kOddQuotes)) {
      return pasted("typographic quote");
    } else {
      add(cursor.take(1));
    }
  }
  if (!quote.empty()) return fail("a {} is not closed", quote);
  if (word && cursor.rest().starts_with("#SBATCH")) {
    directive.warnings.push_back(fmt::format("'{}' is taken for a comment; is a line end missing?", cursor.rest()));
  }
  end_word();
  return {};
}

bool Directive::starts_component() const {
  return !words.empty() &&
         (equal_ignoring_case(words.front(), "hetjob") || equal_ignoring_case(words.front(), "packjob"));
}

Result<std::vector<Directive>> read_directives(std::string_view script, Dialect dialect) {
  std::vector<Directive> directives;
  Cursor cursor(script);
  for (std::size_t number = 1; !cursor.at_end(); ++number) {
    const std::string_view line = cursor.take_until("\n");
    cursor.skip("\n");
    Directive directive{number};
    if (!trim(line).empty() && !trim(line).starts_with('#')) {
      // To the shell it is a command, and so it would silently end the directives.
      if (is_indented_oddly(line)) return fail_at(directive, pasted("non-breaking or invisible space").value());
      break;
    }
    if (const Status read = read_directive(line, dialect, directive); !read) return fail_at(directive, read.error());
    if (!directive.words.empty() || !directive.warnings.empty()) directives.push_back(std::move(directive));
  }
  return directives;
}

Failed fail_at(const Directive& directive, Error error, std::string_view of) {
  const std::string words = join(directive.words, " ");
  const auto is_in_words = [&](std::string_view dash) { return words.find(dash) != std::string::npos; };
  if (std::any_of(kOddDashes.begin(), kOddDashes.end(), is_in_words)) {
    error.cure = "the line has a typographic dash, as pasted text does: type a plain '-' in its place";
  }
  return fail_in(fmt::format("line {} of the {}", directive.line, of), std::move(error));
}

}  // namespace spur
