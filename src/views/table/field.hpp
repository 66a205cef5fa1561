// An output field. Every command that has --format declares each of its fields once, as a row of this kind. Choosing,
// printing, sorting, --help and the manuals all read that row. table.hpp and report.hpp lay the fields out.
#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "views/table/cell.hpp"
#include "views/table/layout.hpp"

namespace spur {

enum class Trait {
  kPlain,
  kWholeQuantity,  // One that is too wide is not cut, and pushes the rest of its row along.
  kWholeHeader,    // The same for the header.
  kForecast,       // The controller has to look ahead for it.
  kWholeRecord,    // In sprio, a brief record of the job does not have it.
  kTimeAmount,     // In sreport, its column is widened to fit.
  kSplits,         // Nodes that differ in it do not share a row of sinfo.
  kSplitsIfExact,  // The same under --exact; otherwise the row shows their range.
};

// How a field is asked for, and how its column looks.
struct Heading {
  char letter = 0;          // This names the field in a format such as "%.18i".
  std::string_view header;  // The field's name serves if this is empty.
  int width = 0;            // A report uses this unless the format has one. A negative width sets the text to the left.
  std::size_t least = 1;    // A report takes an abbreviation of the name that has at least this many letters.
};

template <class Row, class Value = Cell (*)(const Row&)>
struct Field {
  constexpr std::string_view header() const { return column.header.empty() ? name : column.header; }

  std::string_view name;
  Heading column;
  std::string_view help;  // This is empty for a field that describes something that Spur does not have.
  Value value{};
  Trait trait = Trait::kPlain;
};

template <class Row>
using Fields = std::span<const Field<Row>>;

// This is for a field that is put together at run time.
template <class Row>
using BoundField = Field<Row, std::function<Cell(const Row&)>>;

// What Slurm shows where a site does not use a feature, for the features that Spur does not have.
constexpr auto kAlwaysNull = [](const auto& /*row*/) -> Cell { return "(null)"; };
constexpr auto kAlwaysNotApplicable = [](const auto& /*row*/) -> Cell { return "N/A"; };
constexpr auto kAlwaysZero = [](const auto& /*row*/) -> Cell { return 0; };
constexpr auto kAlwaysEmpty = [](const auto& /*row*/) -> Cell { return ""; };

template <class FieldTable>
std::vector<FieldName> names_of(const FieldTable& fields) {
  std::vector<FieldName> names;
  names.reserve(std::size(fields));
  for (const auto& field : fields) names.push_back({field.name, field.column.letter, field.help});
  return names;
}

}  // namespace spur
