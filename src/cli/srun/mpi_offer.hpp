// srun --mpi: the ways in which a step's tasks may find each other.
#pragma once

#include <string_view>

#include "cli/srun/srun_options.hpp"
#include "cli/steps/step_layout.hpp"

namespace spur::cli {

Status check_mpi_type(std::string_view type);

// For --mpi=list. Returns the exit status.
int list_mpi_types();

// Where neither the options nor MpiDefault name a type, it offers both PMI and PMIx, which costs a task that asks for
// neither nothing but some variables.
Result<pb::MpiOffer> offer_mpi(const SrunOptions& options, const StepLayout& layout);

}  // namespace spur::cli
