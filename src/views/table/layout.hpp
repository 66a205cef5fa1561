// The languages of squeue's and sinfo's --format, --Format and --sort.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"

namespace spur {

// All of a field but its value.
struct FieldName {
  std::string_view name;  // For --Format.
  char letter = 0;        // For --format, if it has one.
  std::string_view help;  // Empty for a field that describes something that Spur does not have.
};

constexpr std::size_t kWidestColumn = 1U << 16U;

struct Column {
  std::size_t field = 0;  // An index into the fields that the format was read with.
  std::size_t width = 0;  // 0 is whatever the value needs.
  bool right = false;
  bool grows = false;  // "%#P": to be widened to its longest value.
  std::string suffix;
};

struct Layout {
  std::string prefix;
  std::vector<Column> columns;
  std::string unknown_letters;  // As in Slurm, they are complained of and then printed as they stand.
};

struct SortKey {
  std::size_t field = 0;
  bool descending = false;
};

// "%.18i %9P", or "%all".
Result<Layout> parse_letter_format(std::string_view format, std::span<const FieldName> fields);

// "JobID:.18,Partition:9|,Name", or "All".
Result<Layout> parse_name_format(std::string_view format, std::span<const FieldName> fields);

// "P,t,-p". Names serve as well as letters.
Result<std::vector<SortKey>> parse_sort(std::string_view list, std::span<const FieldName> fields);

// The longest start of the text that has at most `bytes` and ends between two UTF-8 characters.
std::string_view cut_to(std::string_view text, std::size_t bytes);

// A line for each field, for --help and the manuals.
std::string describe_fields(std::span<const FieldName> fields);

// Four to a line, for --helpformat and its kin.
std::string in_four_columns(std::span<const std::string> words);
std::string list_field_letters(std::span<const FieldName> fields);
std::string list_field_names(std::span<const FieldName> fields);

}  // namespace spur
