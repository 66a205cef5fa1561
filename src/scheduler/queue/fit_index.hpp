// Finds the next shape queue in the queue that could fit into the vacancies, without a look at those that could not.
//
// Shape queues are filed in a grid, by their extents rounded down. A cell whose own corner does not fit is passed over,
// and with it all that lie beyond along the axis that is to blame. On a full cluster the cells that are left hold few
// shape queues, because backfill has already started those that fit.
#pragma once

#include <functional>
#include <map>
#include <optional>

#include "scheduler/queue/shape_queue.hpp"

namespace spur {

class FitIndex {
 public:
  // Null where every shape queue is wanted.
  using VacanciesFor = std::function<const Vacancies*(const BackfillGroup&)>;

  // The shape queue's place and extent must stay as they are until it is removed.
  void add(ShapeQueue& shape_queue, BackfillGroup group);
  void remove(const ShapeQueue& shape_queue);

  // At that place or after it.
  std::optional<Place> first_from(const Place& from, const VacanciesFor& vacancies_for) const;

 private:
  using Cell = std::set<const ShapeQueue*, ByPlace>;
  using Grid = std::map<Extent, Cell>;

  static void search(const Grid& grid, const Place& from, const Vacancies* vacancies, std::optional<Place>& first);

  std::map<BackfillGroup, Grid> grids_;
};

}  // namespace spur
