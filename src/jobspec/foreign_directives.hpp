// The directives of PBS and LSF, put into sbatch's words.
#pragma once

#include "base/result.hpp"
#include "jobspec/directives.hpp"

namespace spur {

// These replace the directive's words. What has no counterpart becomes a warning.
Status translate_pbs(Directive& directive);
Status translate_lsf(Directive& directive);

}  // namespace spur
