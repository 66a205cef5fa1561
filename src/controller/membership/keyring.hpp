// The cluster's key, and the tokens that can be exchanged for it. Every change is on disk before it counts.
//
// A token is "ID.SECRET": a TLS key of its own, which opens nothing but that exchange.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "base/result.hpp"
#include "base/time.hpp"
#include "proto/control.pb.h"

namespace spur {

class Keyring {
 public:
  explicit Keyring(const std::filesystem::path& state_folder);

  // A cluster has no key until it is asked for its first token.
  Status load();
  bool has_key() const { return kept_.has_key(); }
  const pb::Key& key() const { return kept_.key(); }

  // The secret of the key, or of a token: a spent one too, so that its holder can be told so.
  std::optional<std::string> find(const std::string& name) const;
  // For the log, after a handshake that named this key has failed.
  std::string why_not(const std::string& name) const;

  Result<std::string> make_token(const pb::MakeToken& request, Time now);
  Status check_token(const std::string& name, Time now) const;
  Status use_token(const std::string& name, const std::string& user, Time now);

  // With a shared database, that has the keyring that counts, and the file is a copy.
  using Share = std::function<Status(std::string_view)>;
  void share_through(Share share) { share_ = std::move(share); }
  // What the database has. It is in force even if the copy cannot be written.
  Status adopt(const std::string& bytes);
  // For a database that has none. A key is made if there is none here either.
  Status share();

  static pb::Key new_key();
  // All tokens are void from then on.
  Status replace_key(pb::Key key);

 private:
  const pb::Keyring::Ticket* find_ticket(const std::string& name) const;
  Status keep(pb::Keyring next);

  std::filesystem::path path_;
  pb::Keyring kept_;
  Share share_;
};

}  // namespace spur
