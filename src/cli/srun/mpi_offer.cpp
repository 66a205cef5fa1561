#include "cli/srun/mpi_offer.hpp"

#include "base/file.hpp"
#include "base/text.hpp"

namespace spur::cli {
namespace {

Result<pb::MpiOffer> offer_of_type(std::string_view text) {
  std::string type = to_lower(trim(text));
  if (type.starts_with("mpi/")) type.erase(0, type.find('/') + 1);
  pb::MpiOffer offer;
  offer.set_pmi_descriptor(type == "pmi2");
  // Slurm has a type for each version of libpmix. Any client can talk to any server.
  offer.set_pmix(type == "pmix" || type.starts_with("pmix_v"));
  if (type == "none" || offer.pmi_descriptor() || offer.pmix()) return offer;
  return fail(Error{.message = fmt::format("Invalid MPI type '{}', --mpi=list for acceptable types", text)});
}

}  // namespace

Status check_mpi_type(std::string_view type) {
  SPUR_CHECK(offer_of_type(type));
  return {};
}

int list_mpi_types() { return write_all(STDOUT_FILENO, "MPI plugin types are...\n\tnone\n\tpmi2\n\tpmix\n") ? 0 : 1; }

Result<pb::MpiOffer> offer_mpi(const SrunOptions& options, const StepLayout& layout) {
  const std::string type = options.mpi.value_or(layout.first().default_mpi());
  pb::MpiOffer offer;
  if (options.external_launcher) return offer;
  if (!type.empty()) {
    offer = SPUR_TRY(offer_of_type(type));
  } else if (!options.pty) {  // What is typed into a shell is no rank of this step, and may be mpirun.
    offer.set_pmi_port(true);
    offer.set_pmix(true);
  }
  const pb::StepRecord& step = layout.first().step();
  offer.set_world(fmt::format("spur.{}.{}.{}", step.job(), step.attempt(), step.id()));
  return offer;
}

}  // namespace spur::cli
