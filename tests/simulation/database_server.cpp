#include "database_server.hpp"

#include <algorithm>

#include "app/features.hpp"
#include "core/text.hpp"
#include "store/sqlite.hpp"

namespace orderonce::sim {
namespace {

using store::Cells;
using store::DatabaseError;
using store::Purpose;
using Failure = DatabaseError::Kind;

constexpr std::string_view kLocking = " -- FOR UPDATE";
constexpr std::string_view kOrderLookUp = " FROM orders WHERE request_key IN ";

// A row's key is its first cell.
std::size_t lock_for(std::string_view sql, const store::Cell& key) {
  constexpr std::string_view kFrom = " FROM ";
  sql.remove_prefix(sql.find(kFrom) + kFrom.size());
  const std::hash<std::string_view> hash;
  return hash(take_until(sql, ' ')) + hash(key.bytes) + static_cast<std::size_t>(key.number);
}

}  // namespace

// One node's way to the server.
class DatabaseServer::Client final : public store::Database {
 public:
  explicit Client(DatabaseServer& reached) : server(reached) {}

  const store::Dialect& dialect() const override { return server.dialect_; }
  std::unique_ptr<store::Connection> connect(Purpose purpose) override;

  DatabaseServer& server;
  Process& process = server.world_.running();
  Tick cut_off_until;
};

// All sessions use the one SQLite connection. A transaction begins there only with its first write, and from then on
// nothing else runs until it ends.
class DatabaseServer::Session final : public store::Connection {
 public:
  Session(Client& client, Purpose purpose) : client_(client), purpose_(purpose) {
    if (purpose_ == Purpose::writing) server_.writers_.push_back(this);
  }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() override {
    rollback();
    std::erase(server_.writers_, this);
  }

  const store::Dialect& dialect() const override {
    return purpose_ == Purpose::maintenance ? sqlite_.dialect() : server_.dialect_;
  }

  void query(std::string_view sql, Cells arguments, const store::OnRow& on_row) override {
    before_statement();
    if (sql == server_.dialect_.clock) {
      const store::Cell time = dialect().is_shared() ? world_.true_time() : now();
      on_row({&time, 1});
    } else if (sql.ends_with(kLocking)) {
      sqlite_.query(sql, arguments, [&](Cells cells) {
        lock(lock_for(sql, cells.front()));
        on_row(cells);
      });
    } else if (!misses_orders(sql)) {
      sqlite_.query(sql, arguments, on_row);
    }
  }

  void execute(std::string_view sql, Cells arguments) override {
    before_statement();
    if (!std::exchange(has_written_, true)) sqlite_.begin_write();
    sqlite_.execute(sql, arguments);
  }

  void begin_write() override { has_looked_up_ = false; }
  void begin_snapshot() override {
    if (strikes("node stalls around a read", 0.0005)) client_.process.freeze(world_.between(1ms, 300ms));
  }

  void commit() override {
    before_statement();
    if (strikes("commit conflicts", 0.02)) fail(Failure::conflict);
    if (strikes("commit is cut off", 0.01)) fail(Failure::disconnected);
    if (strikes("database goes away before a commit", 0.004)) {
      world_.lose_ids();
      go_away();
    }
    if (strikes("node dies before a commit", 0.0002)) die();
    locks_.clear();
    if (!std::exchange(has_written_, false)) return;
    if (server_.on_commit) server_.on_commit();
    sqlite_.commit();
    world_.report.count("total", "commits");
    if (strikes("commit loses its answer", 0.02)) fail(Failure::disconnected);
    if (strikes("database goes away after a commit", 0.002)) go_away();
    if (strikes("node dies after a commit", 0.0002)) die();
    if (strikes("node stalls after a commit", 0.001)) client_.process.freeze(world_.between(1ms, 10s));
  }

  // A single node's writer is the only one.
  bool is_as_left() override { return !dialect().is_shared(); }

  void rollback() override {
    if (std::exchange(has_written_, false)) sqlite_.rollback();
    locks_.clear();
    is_victim_ = false;
  }

 private:
  bool strikes(std::string_view fault, double probability) {
    return purpose_ != Purpose::maintenance && world_.strikes(fault, probability);
  }

  [[noreturn]] void fail(Failure failure) {
    rollback();
    throw DatabaseError(failure, "simulated");
  }

  [[noreturn]] void go_away() {
    client_.cut_off_until = tick() + world_.between(1ms, world_.chance(0.02) ? 4s : 100ms);
    fail(Failure::unreachable);
  }

  [[noreturn]] void die() {
    client_.process.kill();
    fail(Failure::unreachable);
  }

  void before_statement() {
    if (purpose_ == Purpose::maintenance) return;
    if (purpose_ == Purpose::writing && dialect().is_shared() && !has_written_ && world_.chance(0.1)) {
      world_.run_for(world_.between(10us, 3ms));
    }
    if (client_.process.is_dead() || tick() < client_.cut_off_until) fail(Failure::unreachable);
    if (is_victim_) {
      world_.report.count("database", "a transaction lost a row to another");
      fail(Failure::conflict);
    }
    if (strikes("statement is cut off", 0.001)) fail(Failure::disconnected);
    if (purpose_ == Purpose::writing && strikes("row stays locked", 0.0005)) fail(Failure::locked);
  }

  void lock(std::size_t row) {
    locks_.push_back(row);
    for (Session* other : server_.writers_) {
      if (other != this && std::ranges::contains(other->locks_, row)) other->is_victim_ = true;
    }
  }

  // As on a Galera member that lags. The buyer's row settles every other race first, so only this lets a repeat get as
  // far as the unique index.
  bool misses_orders(std::string_view sql) {
    return purpose_ == Purpose::writing && dialect().is_shared() && !has_written_ && sql.contains(kOrderLookUp) &&
           !std::exchange(has_looked_up_, true) && strikes("look-up of keys is stale", 0.05);
  }

  Client& client_;
  DatabaseServer& server_ = client_.server;
  World& world_ = server_.world_;
  store::Connection& sqlite_ = *server_.sqlite_;
  Purpose purpose_;
  bool has_written_ = false;
  bool has_looked_up_ = false;
  bool is_victim_ = false;
  std::vector<std::size_t> locks_;
};

std::unique_ptr<store::Connection> DatabaseServer::Client::connect(Purpose purpose) {
  return std::make_unique<Session>(*this, purpose);
}

DatabaseServer::DatabaseServer(World& world, bool is_shared)
    : world_(world),
      sqlite_(store::open_sqlite(":memory:")->connect(Purpose::maintenance)),
      dialect_(sqlite_->dialect()) {
  sqlite_->execute("PRAGMA temp_store = MEMORY", {});
  store::migrate(*sqlite_, app::all_schemas());
  if (!is_shared) return;
  dialect_.family = store::Dialect::Family::mysql;
  dialect_.locking = kLocking;
}

std::unique_ptr<store::Database> DatabaseServer::open() { return std::make_unique<Client>(*this); }

}  // namespace orderonce::sim
