// The fields that sacct and sstat share: what the tasks of a step have used.
#pragma once

#include <span>

#include "views/fields/history_fields.hpp"

namespace spur {

std::span<const HistoryField> usage_fields();

}  // namespace spur
