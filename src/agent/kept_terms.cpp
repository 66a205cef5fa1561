#include "agent/kept_terms.hpp"

#include <unistd.h>

#include "base/file.hpp"
#include "base/log.hpp"

namespace spur::agent {

pb::LeaseTerms load_lease_terms(const std::string& spool) {
  constexpr std::size_t kLongestTerms = 64U << 10U;
  pb::LeaseTerms terms;
  // The key is written last, so a file that was cut short lacks it.
  const bool is_whole = terms.ParseFromString(read_file(spool + "/witnesses", kLongestTerms).value_or(""));
  return is_whole && !terms.key().empty() ? terms : pb::LeaseTerms();
}

void save_lease_terms(const std::string& spool, const pb::LeaseTerms& terms) {
  const std::string path = spool + "/witnesses";
  const Status saved = write_file(path, terms.SerializeAsString(), 0600);
  if (saved) return;
  ::unlink(path.c_str());
  log::warning("cannot note the witnesses: {}", describe(saved.error()));
}

}  // namespace spur::agent
