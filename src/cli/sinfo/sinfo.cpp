// sinfo: partitions and their nodes.
#include "cli/commands.hpp"
#include "cli/listing.hpp"
#include "cli/sinfo/grouping.hpp"
#include "client/queries.hpp"
#include "syntax/hostlist.hpp"
#include "syntax/times.hpp"
#include "views/fields/node_fields.hpp"
#include "views/json/documents.hpp"
#include "views/records/reservation_records.hpp"
#include "views/rows/reservation_row.hpp"

namespace spur::cli {
namespace {

// A record of --json has all of these, so its nodes must agree in them.
constexpr std::string_view kJsonGroupFields =
    "Partition,StateComplete,CPUs,SocketCoreThread,Memory,AllocMem,Disk,Weight,Port,Features,Gres,GresUsed,Comment,"
    "Reason,TimeStamp,User";

struct Sinfo : ListingSettings, Grouping {
  bool summarize = false;
  bool reservations = false;
};

Status set_sinfo_partitions(Sinfo& settings, std::string_view list) {
  const std::vector<std::string> names = split_list(list);
  settings.partitions.emplace(names.begin(), names.end());
  return {};
}

Status set_sinfo_nodes(Sinfo& settings, std::string_view list) {
  const std::vector<std::string> names = SPUR_TRY(expand_hosts(list));
  settings.nodes.emplace(names.begin(), names.end());
  return {};
}

Status set_sinfo_states(Sinfo& settings, std::string_view list) {
  settings.states = SPUR_TRY(NodeStateChoice::parse(list));
  return {};
}

constexpr Option<Sinfo> kSinfoOptions[] = {
    {"all", 'a', "", "SINFO_ALL", set_flag<&Sinfo::with_hidden>, {}, "also hidden partitions"},
    {"clusters", 'M', "LIST", "SLURM_CLUSTERS", set_text<&Sinfo::clusters>, {}, "this cluster's name, or all"},
    {"dead", 'd', "", "", set_flag<&Sinfo::only_silent>, {}, "only nodes that do not respond"},
    {"exact", 'e', "", "", set_flag<&Sinfo::exact>, {}, "keep nodes of different sizes in different rows"},
    {"federation", 0, "", "", nullptr, Support::kNoPurpose, "there is one cluster"},
    {"Format",
     'O',
     "FIELDS",
     "SINFO_FORMAT2",
     set_format<Format::Kind::kNames>,
     {},
     "columns as NAME[:[.][WIDTH][SUFFIX]],..."},
    {"format",
     'o',
     "FORMAT",
     "SINFO_FORMAT",
     set_format<Format::Kind::kLetters>,
     {},
     "columns as %[[.]WIDTH]LETTER, among other text"},
    {"future", 'F', "", "", nullptr, Support::kNoPurpose, "nodes in the state FUTURE are always listed"},
    {"help", 0, "", "", set_info_request<InfoRequest::kHelp>, {}, "show this help"},
    {"helpFormat", 0, "", "", set_flag<&Sinfo::list_names>, {}, "list the names for --Format"},
    {"helpformat", 0, "", "", set_flag<&Sinfo::list_letters>, {}, "list the letters for --format"},
    {"helpstate", 0, "", "", set_flag<&Sinfo::list_states>, {}, "list the states for --states"},
    {"hide", 0, "", "", set_hide, {}, "undo --all"},
    {"iterate", 'i', "SECONDS", "", set_interval, {}, "show the list again at this interval"},
    {"json", 0, "[VERSION]", "", set_json, {}, "print JSON"},
    {"list-reasons", 'R', "", "", set_flag<&Sinfo::only_out_of_service>, {}, "show why nodes are down or drained"},
    {"local", 0, "", "", nullptr, Support::kNoPurpose, "there is one cluster"},
    {"long", 'l', "", "", set_flag<&Sinfo::long_format>, {}, "show more columns"},
    {"noconvert", 0, "", "", nullptr, Support::kNoPurpose, "sizes are always in megabytes"},
    {"Node", 'N', "", "", set_flag<&Sinfo::row_for_each_node>, {}, "a row for each node in each partition"},
    {"nodes", 'n', "HOSTS", "", set_sinfo_nodes, {}, "only these nodes"},
    {"noheader", 'h', "", "", set_flag<&Sinfo::no_header>, {}, "print no header"},
    {"partition", 'p', "LIST", "SINFO_PARTITION", set_sinfo_partitions, {}, "only these partitions"},
    {"reservation", 'T', "", "", set_flag<&Sinfo::reservations>, {}, "list the reservations instead"},
    {"responding", 'r', "", "", set_flag<&Sinfo::only_responding>, {}, "only nodes that respond"},
    {"sort", 'S', "KEYS", "SINFO_SORT", set_text<&Sinfo::sort>, {}, "order by these fields; a minus sign reverses one"},
    {"states", 't', "LIST", "", set_sinfo_states, {}, "only nodes in these states; A+B is both, and ~A any other"},
    {"summarize", 's', "", "", set_flag<&Sinfo::summarize>, {}, "a row for each partition"},
    {"usage", 0, "", "", set_info_request<InfoRequest::kUsage>, {}, "show how the command is called"},
    {"verbose", 'v', "", "", nullptr, Support::kNoPurpose, "it has nothing more to report"},
    {"version", 'V', "", "", set_info_request<InfoRequest::kVersion>, {}, "show the version"},
    {"yaml", 0, "[VERSION]", "", nullptr, Support::kUnsupported, "YAML parsers read the output of --json"},
};

Format sinfo_format(const Sinfo& settings) {
  if (settings.json) return {Format::Kind::kNames, std::string(kJsonGroupFields)};
  if (settings.format) return *settings.format;
  if (settings.summarize) return {.text = "%#P %.5a %.10l %.16F %N"};
  if (settings.row_for_each_node) {
    return {.text =
                settings.long_format ? "%#N %.6D %.#P %.11T %4c %.8z %.6m %.8d %.6w %.8f %20E" : "%#N %.6D %.#P %6t"};
  }
  if (settings.only_out_of_service)
    return {.text = settings.long_format ? "%20E %12U %19H %6t %N" : "%20E %9u %19H %N"};
  if (settings.usual_format) return *settings.usual_format;
  return {.text = settings.long_format ? "%#P %.5a %.10l %.10s %.4r %.8h %.10g %.6D %.11T %.11i %N"
                                       : "%#P %.5a %.10l %.6D %.6t %N"};
}

std::string sinfo_json(const std::vector<NodeGroup>& groups, const View& view) {
  JsonDocument document("sinfo");
  for (const NodeGroup& group : groups) {
    if (!group.nodes.empty()) document.add(node_group_json(group));
  }
  return document.finish(view);
}

Result<std::string> reservation_table(const Sinfo& settings, ControllerClient& controller, View& view) {
  const Result<pb::ReservationList> all = fetch_reservations(controller, view);
  if (!all) return fail_in("slurm_load_reservations", all.error());
  if (all->reservations().empty() && !settings.json) return settings.no_header ? "" : "No reservations in the system\n";
  std::size_t width = std::string_view("RESV_NAME").size();
  for (const pb::Reservation& reservation : all->reservations()) width = std::max(width, reservation.name().size());
  const auto line = [&](std::string_view name, const auto&... rest) {
    return fmt::format("{:<{}}  {:>8}  {:>19}  {:>19}  {:>11}  {}\n", name, width, rest...);
  };
  std::string text =
      settings.no_header ? "" : line("RESV_NAME", "STATE", "START_TIME", "END_TIME", "DURATION", "NODELIST");
  JsonDocument document("reservations");
  for (int index = 0; index < all->reservations_size(); ++index) {
    const pb::Reservation& it = all->reservations(index);
    const ReservationRow row{it, all->sizes(index), view};
    if (settings.json) document.add(reservation_json(row));
    text += line(it.name(), row.state(), view.date(it.start_time()), view.date(it.end_time()),
                 full_duration(row.duration()), text_or(it.nodes()));
  }
  return settings.json ? document.finish(view) : text;
}

Result<int> run_sinfo(const Invocation& invocation) {
  Sinfo settings;
  const auto operands = SPUR_TRY(parse_listing_options(kSinfoOptions, invocation, settings));
  if (settings.info_request != InfoRequest::kNone) return answer(settings.info_request, kSinfo, invocation);
  if (const auto help = answer_listing_help(settings, names_of(node_fields()), NodeStateChoice::names())) {
    return print_output(*help);
  }
  // Slurm passes over these in silence, so they cannot be an error.
  for (const std::string& operand : operands)
    print_hint(invocation, fmt::format("'{}' is ignored; -p and -n choose", operand));
  settings.exact = settings.exact || settings.json;
  const auto blank = SPUR_TRY(Table<NodeGroup>::create(
      node_fields(), sinfo_format(settings), settings.sort.value_or(settings.row_for_each_node ? "N" : "#P,-t")));
  complain_of_unknown_letters(invocation, blank.layout());

  return run_listing(invocation, settings,
                     [&](ControllerClient& controller, View& view, const PrintPart& print) -> Result<std::string> {
                       if (settings.reservations) return reservation_table(settings, controller, view);
                       pb::ListNodes query;
                       query.set_with_hidden(settings.with_hidden || settings.partitions);
                       // A record of --json describes its whole partition.
                       if (settings.nodes && !settings.json)
                         *query.mutable_names() = {settings.nodes->begin(), settings.nodes->end()};
                       const Result<pb::NodeList> cluster = fetch_nodes(controller, std::move(query), view);
                       if (!cluster) return fail_in("slurm_load_partitions", cluster.error());
                       const std::vector<NodeGroup> groups = group_nodes(*cluster, settings, blank.layout(), view);
                       if (settings.json) return sinfo_json(groups, view);
                       Table<NodeGroup> table = blank;
                       for (const NodeGroup& group : groups) table.make_room_for(group);
                       for (const NodeGroup& group : groups) table.add(group);
                       return table.text(!settings.no_header, print);
                     });
}

}  // namespace

constinit const Command kSinfo{.name = "sinfo",
                               .verb = "nodes",
                               .usage = "[OPTION]...",
                               .summary = "List partitions and the states of their nodes",
                               .options = [] { return syntax_of(kSinfoOptions); },
                               .details = [] { return "Fields:\n" + describe_fields(names_of(node_fields())); },
                               .run = run_sinfo};

}  // namespace spur::cli
