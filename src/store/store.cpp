#include "store/store.hpp"

#include <algorithm>

namespace orderonce::store {
namespace {

std::size_t reader_threads() { return std::clamp(std::thread::hardware_concurrency(), 4U, 16U); }

}  // namespace

Store::Store(Database& database, std::size_t queue_capacity)
    : database_(database), readers_(reader_threads(), queue_capacity), writer_(database, health_, queue_capacity) {}

Task<Result<void>> Store::run_read(std::function<void(Reader&)> look, Priority priority) {
  const bool is_probe = health_.is_open();
  if (!health_.allows()) co_return std::unexpected(database_is_down());
  Result<void> outcome;
  const auto work = [&] {
    // Those that queued before the database went silent must not each wait out its timeout.
    outcome = health_.is_open() && !is_probe ? std::unexpected(database_is_down()) : read_here(look);
  };
  const auto ran = co_await readers_.run(work, priority);
  co_return ran ? outcome : ran;
}

Result<void> Store::read_here(const std::function<void(Reader&)>& look) {
  std::unique_ptr<Connection> connection;
  if (const std::scoped_lock lock(idle_mutex_); !idle_.empty()) {
    connection = std::move(idle_.back());
    idle_.pop_back();
  }
  if (connection && connection->is_left_behind()) connection.reset();
  while (true) {
    const bool was_idle = connection != nullptr;
    try {
      if (!was_idle) connection = database_.connect(Purpose::reading);
      connection->begin_snapshot();
      Reader reader(*connection);
      look(reader);
      connection->rollback();
      break;
    } catch (const DatabaseError& error) {
      if (error.kind == DatabaseError::Kind::rejected) throw;
      if (error.kind == DatabaseError::Kind::unreachable) return std::unexpected(report_database_down(health_, error));
      if (!was_idle) return std::unexpected(database_is_down());
      connection.reset();
    }
  }
  report_database_up(health_);
  const std::scoped_lock lock(idle_mutex_);
  idle_.push_back(std::move(connection));
  return {};
}

}  // namespace orderonce::store
