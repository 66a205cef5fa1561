// The values of limits such as MaxJobs, MaxWall and GrpTRES, as they are typed and shown.
#pragma once

#include <string>
#include <string_view>

#include "accounts/assoc_table.hpp"
#include "base/result.hpp"

namespace spur {

using Term = pb::AccountEdit::Term;

struct LimitKind {
  pb::Limit::Scope scope = pb::Limit::GROUP;
  pb::Limit::Measure measure = pb::Limit::JOBS;
  std::string_view tres;  // For the older names, such as GrpCPUs, that stand for one TRES of a list.
};

// -1 takes a limit away. A list of TRES leaves alone those that it does not name.
Status set_limit(LimitList& limits, const LimitKind& kind, const Term& term);

// Empty where there is none.
std::string format_limit(const LimitList& limits, const LimitKind& kind);

}  // namespace spur
