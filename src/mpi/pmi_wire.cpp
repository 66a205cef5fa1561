#include "mpi/pmi_wire.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace spur::mpi {
namespace {

constexpr std::size_t kLengthDigits = 6;
constexpr std::size_t kLongestCommand = 1U << 20U;

void add_field(PmiCommand& command, std::string_view field) {
  const std::size_t equals = std::min(field.find('='), field.size());
  const std::string_view value = field.substr(std::min(equals + 1, field.size()));
  if (command.name.empty() && field.starts_with("cmd=")) {
    command.name = value;
  } else if (!field.empty()) {
    command.fields.emplace_back(field.substr(0, equals), value);
  }
}

Result<std::optional<PmiCommand>> take_line(std::string& input) {
  // The one command of many lines. A spawn of several programs comes in several parts, and has one answer.
  const bool is_spawn = input.starts_with("mcmd=");
  const std::string_view ending = is_spawn ? "endcmd\n" : "\n";
  const std::size_t end = input.find(ending);
  if (end == std::string::npos && input.size() > kLongestCommand) return fail("a PMI command has no end");
  if (end == std::string::npos) return std::nullopt;

  PmiCommand command{is_spawn ? "spawn" : ""};
  std::string_view rest = std::string_view(input).substr(0, end);
  while (!rest.empty()) {
    const bool to_the_end = rest.starts_with("value=") || rest.starts_with("message=");  // They may hold spaces.
    const std::size_t size = to_the_end ? rest.size() : std::min(rest.find(is_spawn ? '\n' : ' '), rest.size());
    add_field(command, trim(rest.substr(0, size)));
    rest.remove_prefix(std::min(size + 1, rest.size()));
  }
  input.erase(0, end + ending.size());
  return command;
}

Result<std::optional<PmiCommand>> take_counted(std::string& input) {
  if (input.size() < kLengthDigits) return std::nullopt;
  const auto length = to_integer<std::size_t>(trim(std::string_view(input).substr(0, kLengthDigits)));
  if (!length) return fail("a PMI-2 command does not begin with its length");
  const std::size_t end = kLengthDigits + *length;
  if (input.size() < end) return std::nullopt;

  PmiCommand command;
  std::string field;
  for (std::size_t i = kLengthDigits; i < end; ++i) {
    if (input[i] != ';') {
      field += input[i];
    } else if (i + 1 < end && input[i + 1] == ';') {
      field += input[i++];
    } else {
      add_field(command, std::exchange(field, {}));
    }
  }
  add_field(command, field);
  input.erase(0, end);
  return command;
}

// The length of the shortest beginning that, repeated, gives the whole (Knuth, Morris and Pratt's failure function).
std::size_t period_of(std::span<const std::uint32_t> values) {
  std::vector<std::size_t> border(values.size() + 1, 0);
  for (std::size_t i = 1; i < values.size(); ++i) {
    std::size_t length = border[i];
    while (length > 0 && values[i] != values[length]) length = border[length];
    border[i + 1] = values[i] == values[length] ? length + 1 : 0;
  }
  return values.size() - border.back();
}

}  // namespace

std::string PmiCommand::field(std::string_view key) const {
  const auto found = std::find_if(fields.begin(), fields.end(), [&](const auto& pair) { return pair.first == key; });
  return found == fields.end() ? "" : found->second;
}

Result<std::optional<PmiCommand>> take_pmi_command(PmiVersion version, std::string& input) {
  return version == PmiVersion::k1 ? take_line(input) : take_counted(input);
}

std::string format_pmi_command(PmiVersion version, const PmiCommand& command) {
  std::string text = "cmd=" + command.name;
  for (const auto& [key, value] : command.fields) {
    text += version == PmiVersion::k1 ? fmt::format(" {}={}", key, value)
                                      : fmt::format(";{}={}", key, join(split(value, ';'), ";;"));
  }
  return version == PmiVersion::k1 ? text + "\n" : fmt::format("{:<{}}{};", text.size() + 1, kLengthDigits, text);
}

std::string format_process_mapping(std::span<const std::uint32_t> node_of_rank) {
  struct Block {
    std::size_t first_node, nodes, each;
  };
  std::vector<Block> blocks;
  const auto ranks = node_of_rank.first(period_of(node_of_rank));
  for (auto run = ranks.begin(); run != ranks.end();) {
    const auto end = std::find_if(run, ranks.end(), [&](std::uint32_t node) { return node != *run; });
    const auto each = static_cast<std::size_t>(end - run);
    if (!blocks.empty() && blocks.back().each == each && blocks.back().first_node + blocks.back().nodes == *run) {
      ++blocks.back().nodes;
    } else {
      blocks.push_back({*run, 1, each});
    }
    run = end;
  }
  std::string text = "(vector";
  for (const Block& block : blocks) text += fmt::format(",({},{},{})", block.first_node, block.nodes, block.each);
  return text + ")";
}

}  // namespace spur::mpi
