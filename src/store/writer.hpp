#pragma once

#include "core/breaker.hpp"
#include "core/crew.hpp"
#include "core/metrics.hpp"
#include "core/result.hpp"
#include "store/batch.hpp"

namespace orderonce::store {

// The one thread that writes. It takes whatever queued during the last commit, and commits it as one transaction.
class Writer {
 public:
  Writer(Database& database, Breaker& health, std::size_t queue_capacity);

  Task<Result<void>> commit(Command& command, Priority priority);
  std::size_t queue_depth() const { return crew_.queue_depth(); }

 private:
  struct Submission : Errand {
    Command* command = nullptr;
    // Without one, the database could not be used. So only a commit makes a success.
    std::optional<Result<void>> outcome;
  };
  using Group = std::vector<Submission*>;

  void serve(const Group& group);
  void settle(Group group);
  void drop_overdue(Group& group) const;
  std::optional<DatabaseError> try_to_transact(const Group& group);
  void transact(const Group& group);
  void abandon_transaction();

  Database& database_;
  Breaker& health_;
  std::unique_ptr<Connection> connection_;
  std::unique_ptr<Batch> committed_;  // the last batch, if it was
  bool waits_for_locks_ = true;
  Tick found_down_at_;
  metrics::Histogram& batch_sizes_;
  metrics::Histogram& batch_times_;
  metrics::Counter& reruns_;
  Crew<Submission> crew_;  // last, so that it finishes what was accepted while the rest is still there
};

// Tells the breaker, and the log when that changes its state.
void report_database_up(Breaker& health);
Error report_database_down(Breaker& health, const DatabaseError& error);
Error database_is_down();

}  // namespace orderonce::store
