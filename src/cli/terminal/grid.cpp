#include "cli/terminal/grid.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace spur::cli {
namespace {

constexpr std::size_t kColumnGap = 2;

// A column that is shown.
struct Track {
  std::size_t index = 0;
  std::size_t width = 0;
  std::size_t shortest = 0;
  int spare = 0;
};

std::size_t total_of(const std::vector<Track>& tracks, std::size_t Track::*measure) {
  std::size_t total = 0;
  for (const Track& track : tracks) total += (total == 0 ? 0 : kColumnGap) + track.*measure;
  return total;
}

std::vector<Track> tracks_of(const Grid& grid) {
  std::vector<Track> tracks;
  for (std::size_t index = 0; index < grid.columns.size(); ++index) {
    const Grid::Column& column = grid.columns[index];
    std::size_t width = 0;
    for (const std::vector<Styled>& row : grid.rows) {
      if (index < row.size()) width = std::max(width, width_of(printable(row[index].text)));
    }
    if (width == 0 && !grid.rows.empty()) continue;
    width = std::max(width, column.header.size());
    tracks.push_back({index, width, column.shortest == 0 ? width : std::min(width, column.shortest), column.spare});
  }
  return tracks;
}

void fit_tracks(std::vector<Track>& tracks, std::size_t room) {
  const auto is_needed_more = [](const Track& a, const Track& b) { return a.spare < b.spare; };
  while (total_of(tracks, &Track::shortest) > room) {
    const auto least_needed = std::max_element(tracks.begin(), tracks.end(), is_needed_more);
    if (least_needed->spare == 0) break;
    tracks.erase(least_needed);
  }
  const auto has_less_slack = [](const Track& a, const Track& b) {
    return a.width - a.shortest < b.width - b.shortest;
  };
  while (total_of(tracks, &Track::width) > room) {
    Track& slackest = *std::max_element(tracks.begin(), tracks.end(), has_less_slack);
    if (slackest.width == slackest.shortest) break;
    --slackest.width;
  }
}

std::string line_of(const Grid& grid, const std::vector<Track>& tracks, const std::vector<Styled>& row,
                    const Screen& screen) {
  std::string line;
  std::size_t filled = 0;
  std::size_t start = grid.indent;
  for (const Track& track : tracks) {
    if (track.index >= row.size() || start >= screen.width) break;
    const std::size_t width = std::min(track.width, screen.width - start);
    const std::string text = shortened(printable(row[track.index].text), width);
    if (!text.empty()) {
      const std::size_t at = grid.columns[track.index].right ? start + width - width_of(text) : start;
      line.append(at - filled, ' ').append(screen.paint(row[track.index].tone, text));
      filled = at + width_of(text);
    }
    start += track.width + kColumnGap;
  }
  return line;
}

}  // namespace

std::vector<std::string> Grid::lines(const Screen& screen) const {
  std::vector<Track> tracks = tracks_of(*this);
  fit_tracks(tracks, screen.width - std::min(indent, screen.width));
  std::vector<Styled> headers;
  headers.reserve(columns.size());
  for (const Column& column : columns) headers.push_back({std::string(column.header), Tone::kStrong});
  std::vector<std::string> all{line_of(*this, tracks, headers, screen)};
  for (const std::vector<Styled>& row : rows) all.push_back(line_of(*this, tracks, row, screen));
  return all;
}

std::string Grid::text(const Screen& screen) const { return join(lines(screen), "\n") + '\n'; }

}  // namespace spur::cli
