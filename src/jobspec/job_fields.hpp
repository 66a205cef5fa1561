// The one table of a job's fields. A row gives a field its option and its variables for sbatch, srun and salloc, its
// key for `scontrol update`, the rule of who may change it, and the way in which `spur why` may propose to lower it.
// --help, the man pages and the compatibility page are written from the same rows.
#pragma once

#include <array>
#include <span>
#include <string_view>

#include "base/option.hpp"
#include "jobspec/submit_context.hpp"
#include "proto/client.pb.h"

namespace spur {

struct JobOptions;
struct Reduction;

enum class JobCommand { kSbatch, kSrun, kSalloc };

constexpr unsigned bit_of(JobCommand command) { return 1U << static_cast<unsigned>(command); }
constexpr unsigned kForSbatch = bit_of(JobCommand::kSbatch);
constexpr unsigned kForSrun = bit_of(JobCommand::kSrun);
constexpr unsigned kForSalloc = bit_of(JobCommand::kSalloc);

// How a typed value gets into a request. A failure's message says only what is wrong with the value.
struct FieldAccess {
  using Clear = void (pb::JobSpec::*)();

  Status (*set)(JobOptions&, std::string_view) = nullptr;
  // Without this, `scontrol update` refuses the row's keys as not supported.
  Status (*update)(pb::JobUpdate&, std::string_view, const SubmitContext&) = nullptr;
  // The controller finds out with this whether an update names the field. It is null for a field of pb::Resources.
  Clear clear = nullptr;
};

struct UpdateKey {
  std::string_view name;
  std::size_t least = 0;  // Its shortest abbreviation has so many letters.
};

enum class Changer {
  kUser,  // The job's user, the coordinators of its account, and operators.
  kOperator,
  kJobsOwnUser,  // The job's user, root and SlurmUser.
};
enum class Until { kStart, kEnd };
// What the controller checks again when the field of a pending job has changed.
enum class Recheck { kNothing, kFit, kTime, kReservation, kPartitions };

// All the fields of pb::Resources go by the default.
struct ChangeRule {
  Changer by = Changer::kUser;
  Until until = Until::kStart;
  Recheck recheck = Recheck::kFit;
};

struct JobField {
  std::string_view name;  // This is the long option. It is empty for a field that only `scontrol update` has.
  char letter = 0;
  std::string_view value;  // As in OptionSyntax.
  unsigned takers = kForSbatch | kForSrun | kForSalloc;
  std::array<std::string_view, 3> env;  // The variables that stand for the option under sbatch, srun and salloc.
  FieldAccess access;
  Support support = Support::kWorks;
  std::string_view help;
  UpdateKey key;  // A field without one is fixed at submission.
  UpdateKey other_key;
  ChangeRule change;
  const Reduction* reduction = nullptr;
};

std::span<const JobField> job_fields();

}  // namespace spur
