#pragma once

#include <mutex>
#include <type_traits>

#include "core/workers.hpp"
#include "store/reader.hpp"
#include "store/writer.hpp"

namespace orderonce::store {

// How coroutines use the database: every change through the one batching writer, reads through a pool beside it.
// `unavailable` says that the queue is full or the database is down; the change may then have been made or not.
// Whatever callers can ask for without bound must come with `Priority::request`.
class Store {
 public:
  static constexpr std::size_t kDefaultQueue = 10'000;

  explicit Store(Database& database, std::size_t queue_capacity = kDefaultQueue);

  // Success means that what the command decided, a refusal too, is durable.
  Task<Result<void>> commit(Command& command, Priority priority = Priority::duty) {
    return writer_.commit(command, priority);
  }

  // A command from one function, `Result<T>(Batch&)`, under the rules of `Command`.
  template <class Decide, class Outcome = std::invoke_result_t<Decide, Batch&>>
  Task<Outcome> write(Decide decide, Priority priority = Priority::duty) {
    struct Call : Command {
      explicit Call(Decide& function) : call(function) {}
      void decide(Batch& batch) override { outcome = call(batch); }
      Decide& call;
      Outcome outcome = std::unexpected(Error{});
    } command(decide);
    if (auto committed = co_await commit(command, priority); !committed) co_return fail(committed);
    co_return std::move(command.outcome);
  }

  // Runs `Result<T>(Reader&)` on a thread of the pool, and again if its connection has gone.
  template <class Read, class Outcome = std::invoke_result_t<Read, Reader&>>
  Task<Outcome> read(Read look, Priority priority = Priority::duty) {
    Outcome outcome = std::unexpected(Error{});
    const auto done = co_await run_read([&](Reader& reader) { outcome = look(reader); }, priority);
    if (!done) co_return fail(done);
    co_return outcome;
  }

  bool is_shared() const { return database_.dialect().is_shared(); }
  std::size_t queue_depth() const { return writer_.queue_depth(); }

 private:
  Task<Result<void>> run_read(std::function<void(Reader&)> look, Priority priority);
  Result<void> read_here(const std::function<void(Reader&)>& look);

  Database& database_;
  // While the database is down, callers are refused at once and one at a time finds out whether it is back.
  Breaker health_{1, 200ms};
  std::mutex idle_mutex_;
  std::vector<std::unique_ptr<Connection>> idle_;
  Workers readers_;
  Writer writer_;
};

}  // namespace orderonce::store
