// scontrol create, update and delete: they send the request, and report its outcome in Slurm's words.
#include "base/text.hpp"
#include "cli/scontrol/change_words.hpp"
#include "cli/scontrol/session.hpp"

namespace spur::cli {

Status create(Session& session, Words words) {
  pb::Request request = SPUR_TRY(read_creation(words));
  if (request.has_update_partition()) return session.order(std::move(request), "Error creating the partition");
  if (request.has_update_nodes()) return session.order(std::move(request), "Error creating the node(s)");
  const Result<pb::Reply> reply = session.call(std::move(request));
  if (!reply) return fail_in("Error creating the reservation", reply.error());
  for (const pb::Reservation& made : reply->reservations().reservations()) {
    SPUR_CHECK(session.print(fmt::format("Reservation created: {}\n", made.name())));
  }
  return {};
}

Status update(Session& session, Words words) {
  pb::Request request = SPUR_TRY(read_update(words));
  if (request.has_act_on_jobs()) return send_order(session, request.act_on_jobs());
  if (!request.has_change_reservation()) return session.order(std::move(request), "slurm_update error");
  SPUR_CHECK(session.order(std::move(request), "Error updating the reservation"));
  return session.print("Reservation updated.\n");
}

Status delete_entity(Session& session, Words words) {
  pb::Request request = SPUR_TRY(read_deletion(words));
  std::string_view kind = "reservation";
  if (request.has_update_partition()) kind = "partition";
  if (request.has_update_nodes()) kind = "node";
  return session.order(std::move(request), fmt::format("delete_{} {}", kind, join(words, " ")));
}

}  // namespace spur::cli
