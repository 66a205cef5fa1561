// A real PostgreSQL from the distribution's package, on a Unix socket in a scratch folder. Its database `spur` belongs
// to the role `spur`, which is no superuser; `admin` is one.
#pragma once

#include <csignal>

#include "base/file.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "support/scratch_folder.hpp"

namespace spur::test {

class PostgresServer {
 public:
  PostgresServer() {
    for (const auto& version : std::filesystem::directory_iterator("/usr/lib/postgresql")) {
      if (std::filesystem::exists(version.path() / "bin/initdb")) programs_ = version.path() / "bin";
    }
    if (::geteuid() == 0) SPUR_ASSERT(::chown(folder_.path().c_str(), kNobody, kNobody) == 0);
    const Process initdb = start_as_owner(
        {"initdb", "--no-sync", "-A", "trust", "-U", "admin", "-E", "UTF8", "--no-locale", folder_ / "data"});
    SPUR_ASSERT(initdb.reap() == 0);
    start();
    SPUR_ASSERT(psql("CREATE ROLE spur LOGIN; CREATE DATABASE spur OWNER spur", "admin", "postgres").empty());
  }
  PostgresServer(const PostgresServer&) = delete;
  PostgresServer& operator=(const PostgresServer&) = delete;
  ~PostgresServer() { stop(); }

  // One for all the tests of a process, since it takes a second to make. Its database is empty again.
  static PostgresServer& emptied() {
    static PostgresServer server;
    SPUR_ASSERT(server.psql("DROP SCHEMA IF EXISTS spur, spur_history CASCADE; ALTER ROLE spur RESET ALL").empty());
    return server;
  }

  std::string socket_folder() const { return folder_.path(); }
  std::string uri(std::string_view user = "spur", std::string_view database = "spur") const {
    return fmt::format("postgresql://{}@/{}?host={}&port=5432", user, database, socket_folder());
  }

  void start(const std::string& setting = "fsync=on") {
    server_ = start_as_owner(
        {"postgres", "-D", folder_ / "data", "-k", socket_folder(), "-h", "", "-p", "5432", "-c", setting});
    while (psql("SELECT 1", "admin", "postgres") != "1") SPUR_ASSERT(!server_->ends_within(Duration{20}));
  }

  // As in a crash.
  void stop() {
    if (!server_) return;
    server_->signal(SIGQUIT);
    server_->reap();
    server_.reset();
  }

  // These two stand in for a replica that has fallen behind, and for its promotion. Each restarts the server.
  void freeze_replica() { restart_after({"/bin/cp", "-a", folder_ / "data", folder_ / "replica"}); }
  void fail_over() { restart_after({"/bin/sh", "-c", "rm -r $0/data && mv $0/replica $0/data", folder_.path()}); }

  // PgBouncer, which gives each transaction to the next of its sessions. It listens on port 6432 of the socket folder.
  Process start_pooler() const {
    const std::string settings = folder_ / "pooler.ini";
    SPUR_ASSERT(write_file(folder_ / "users", "\"spur\" \"\"\n", 0644));
    SPUR_ASSERT(write_file(
        settings,
        fmt::format(
            "[databases]\nspur = host={0}\n[pgbouncer]\nunix_socket_dir = {0}\nauth_type = trust\n"
            "auth_file = {0}/users\npool_mode = transaction\nserver_round_robin = 1\nserver_reset_query_always = 1\n",
            socket_folder()),
        0644));
    return start_as_owner({"/usr/sbin/pgbouncer", settings});
  }

  // Rows and errors, up to the first of those.
  std::string psql(std::string_view statements, std::string_view user = "spur",
                   std::string_view database = "spur") const {
    const std::string script = folder_ / "script.sql";
    const std::string output = folder_ / "script.out";
    SPUR_ASSERT(write_file(script, statements, 0600));
    const UniqueFd file = open_file(output, O_WRONLY | O_CREAT | O_TRUNC, 0600).value();
    const std::vector<std::string> command{programs_ / "psql", "-XAtq", "-v", "ON_ERROR_STOP=1", "-f", script,
                                           uri(user, database)};
    const std::vector<std::string> environment{"PGTZ=UTC", "PGCLIENTENCODING=UTF8",
                                               "PGOPTIONS=-c client_min_messages=error"};
    Process::start({.command = command, .environment = environment, .output = file.get()}).value().reap();
    return std::string(trim(read_file(output, 1U << 20U).value()));
  }

 private:
  static constexpr uid_t kNobody = 65534;

  void restart_after(const std::vector<std::string>& command) {
    stop();
    SPUR_ASSERT(Process::start({.command = command}).value().reap() == 0);
    start();
  }

  // PostgreSQL will not run as root. It ends with the test, however that ends.
  Process start_as_owner(std::vector<std::string> command) const {
    command.front() = programs_ / command.front();
    command.insert(command.begin(), {"/usr/bin/setpriv", "--pdeathsig=QUIT"});
    if (::geteuid() == 0) {
      command.insert(command.begin() + 1,
                     {fmt::format("--reuid={}", kNobody), fmt::format("--regid={}", kNobody), "--clear-groups"});
    }
    const UniqueFd log = open_file(folder_ / "log", O_WRONLY | O_CREAT | O_APPEND, 0600).value();
    return Process::start({.command = command, .output = log.get()}).value();
  }

  ScratchFolder folder_;
  std::filesystem::path programs_;
  std::optional<Process> server_;
};

}  // namespace spur::test
