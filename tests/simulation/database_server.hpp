#pragma once

#include "store/database.hpp"
#include "world.hpp"

namespace orderonce::sim {

// One SQLite database in memory, which outlives the nodes and fails them in every way that a server can.
//
// When it is shared, it behaves as MySQL does under READ COMMITTED: other nodes commit between a transaction's reads,
// a row that is absent cannot be locked, and of two transactions that lock one row, the earlier is rolled back.
class DatabaseServer {
 public:
  DatabaseServer(World& world, bool is_shared);

  // For the running process.
  std::unique_ptr<store::Database> open();
  // With no faults, for the checks. It sees only what is committed.
  store::Connection& direct() { return *sqlite_; }

  // Runs for each transaction that wrote, when its commit is certain and before its node knows.
  std::function<void()> on_commit;

 private:
  class Client;
  class Session;

  World& world_;
  std::unique_ptr<store::Connection> sqlite_;
  store::Dialect dialect_;
  std::vector<Session*> writers_;
};

}  // namespace orderonce::sim
