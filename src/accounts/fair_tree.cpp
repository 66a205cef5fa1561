#include "accounts/fair_tree.hpp"

#include <algorithm>
#include <limits>

namespace spur {
namespace {

class FairTree {
 public:
  FairTree(const AssocTable& assoc_table, const std::function<double(std::uint32_t)>& usage_of)
      : assoc_table_(assoc_table), usage_of_(usage_of) {
    const auto& all = assoc_table.associations();
    users_ = std::count_if(all.begin(), all.end(), [](const auto& entry) { return !entry.second.user().empty(); });
    next_rank_ = unranked_ = users_;
    standings_.reserve(all.size());
  }

  Standings rank_all() && {
    standings_[kRootAssociation] = {.usage = 1};
    std::vector<Rival> top;
    add_children(kRootAssociation, top);
    rank(std::move(top));
    return std::move(standings_);
  }

 private:
  struct Rival {
    double level = 0;
    const pb::Association* association = nullptr;
  };

  // An account with Fairshare=parent stands aside, and its children are its parent's.
  void collect(std::uint32_t id, AssocTable::Associations& members) const {
    for (const pb::Association* child : assoc_table_.children(id)) {
      members.push_back(child);
      if (child->shares_of_parent() && child->user().empty()) collect(child->id(), members);
    }
  }

  void add_children(std::uint32_t parent, std::vector<Rival>& rivals) {
    AssocTable::Associations members;
    collect(parent, members);
    double all_shares = 0;
    for (const pb::Association* member : members) all_shares += member->shares_of_parent() ? 0 : member->shares();
    const double all_usage = usage_of_(parent);
    const double parents_shares = standings_[parent].shares;

    for (const pb::Association* member : members) {
      Standing& standing = standings_[member->id()];
      standing.usage = all_usage > 0 ? usage_of_(member->id()) / all_usage : 0;
      if (member->shares_of_parent()) {
        standing.shares = parents_shares;
        standing.level = std::numeric_limits<double>::infinity();
        if (member->user().empty()) continue;
      } else if (member->shares() != 0) {
        standing.shares = member->shares() / all_shares;
        standing.level =
            standing.usage > 0 ? standing.shares / standing.usage : std::numeric_limits<double>::infinity();
      }
      rivals.push_back({standing.level, member});
    }
  }

  // Of rivals that tie, the users share a rank, which the best user of the accounts has too, and the accounts' children
  // are ranked as one family.
  void rank(std::vector<Rival> rivals) {
    std::sort(rivals.begin(), rivals.end(), [](const Rival& a, const Rival& b) { return a.level > b.level; });
    for (auto rival = rivals.begin(); rival != rivals.end();) {
      const std::int64_t unranked_before = unranked_;
      std::vector<Rival> below;
      for (const double level = rival->level; rival != rivals.end() && rival->level == level; ++rival) {
        if (rival->association->user().empty()) {
          add_children(rival->association->id(), below);
        } else {
          standings_[rival->association->id()].fair_share =
              static_cast<double>(next_rank_) / static_cast<double>(users_);
          --unranked_;
        }
      }
      rank(std::move(below));
      if (unranked_ != unranked_before) next_rank_ = unranked_;
    }
  }

  const AssocTable& assoc_table_;
  const std::function<double(std::uint32_t)>& usage_of_;
  Standings standings_;
  std::int64_t users_ = 0;
  std::int64_t unranked_ = 0;
  std::int64_t next_rank_ = 0;  // Above `unranked_` while a tie lasts.
};

}  // namespace

Standings rank_by_fair_tree(const AssocTable& assoc_table, const std::function<double(std::uint32_t)>& usage_of) {
  return FairTree(assoc_table, usage_of).rank_all();
}

}  // namespace spur
