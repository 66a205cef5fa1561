#include "scheduler/queue/fit_index.hpp"

#include <algorithm>
#include <bit>
#include <limits>

namespace spur {
namespace {

// Down to the two leading bits: 1, 2, 3, 4, 6, 8, 12...
Extent corner_of(Extent extent) {
  for (std::uint32_t& count : extent.at) {
    const std::uint32_t step = std::max(std::bit_floor(count) / 2, 1U);
    count -= count % step;
  }
  return extent;
}

// The last of the corners that agree with this one up to the first axis that is too much, and so cannot fit either.
Extent last_alike_misfit(Extent corner, const Vacancies& vacancies) {
  Extent part;
  std::size_t axis = 0;
  for (; axis + 1 < Extent::kAxes; ++axis) {
    part.at.at(axis) = corner.at.at(axis);
    if ((axis == 0 || part.at.at(axis) != 0) && !vacancies.may_hold(part)) break;
  }
  std::fill(corner.at.begin() + static_cast<std::ptrdiff_t>(axis), corner.at.end(),
            std::numeric_limits<std::uint32_t>::max());
  return corner;
}

}  // namespace

void FitIndex::add(ShapeQueue& shape_queue, BackfillGroup group) {
  const auto grid = grids_.try_emplace(std::move(group)).first;
  shape_queue.backfill_group = &grid->first;
  grid->second[corner_of(shape_queue.extent)].insert(&shape_queue);
}

void FitIndex::remove(const ShapeQueue& shape_queue) {
  const auto grid = grids_.find(*shape_queue.backfill_group);
  const auto cell = grid->second.find(corner_of(shape_queue.extent));
  cell->second.erase(cell->second.find(&shape_queue));
  if (cell->second.empty()) grid->second.erase(cell);
  if (grid->second.empty()) grids_.erase(grid);
}

void FitIndex::search(const Grid& grid, const Place& from, const Vacancies* vacancies, std::optional<Place>& first) {
  const auto fits = [&](const Extent& extent) { return vacancies == nullptr || vacancies->may_hold(extent); };
  for (auto cell = grid.begin(); cell != grid.end();) {
    if (!fits(cell->first)) {
      cell = grid.upper_bound(last_alike_misfit(cell->first, *vacancies));
      continue;
    }
    const Cell& shape_queues = cell++->second;
    for (auto shape_queue = shape_queues.lower_bound(from);
         shape_queue != shape_queues.end() && (!first || (*shape_queue)->place < *first); ++shape_queue) {
      if (fits((*shape_queue)->extent)) first = (*shape_queue)->place;
    }
  }
}

std::optional<Place> FitIndex::first_from(const Place& from, const VacanciesFor& vacancies_for) const {
  std::optional<Place> first;
  for (const auto& [backfill_group, grid] : grids_) search(grid, from, vacancies_for(backfill_group), first);
  return first;
}

}  // namespace spur
