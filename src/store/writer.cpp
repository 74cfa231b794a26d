#include "store/writer.hpp"

#include "core/log.hpp"

namespace orderonce::store {
namespace {

using Kind = DatabaseError::Kind;

// Bounds how long one transaction holds its locks. Batches seldom come near it.
constexpr std::size_t kMaxBatch = 512;
// A lost race is nearly always won on the next run. A group that keeps losing is halved.
constexpr int kRunsBeforeHalving = 4;
// By now the caller is better served by `unavailable` and a retry. Less than a repeat waits for its first request.
constexpr Millis kMaxWait = 8s;

bool is_hopeless(const DatabaseError& error) {
  return error.kind == Kind::rejected || error.kind == Kind::already_exists;
}

}  // namespace

void report_database_up(Breaker& health) {
  if (health.succeeded()) log::info("database_up");
}

Error report_database_down(Breaker& health, const DatabaseError& error) {
  if (health.failed()) log::error("database_down", {{"cause", error.what()}});
  return database_is_down();
}

Error database_is_down() {
  return {.code = Code::unavailable, .detail = "the database cannot be used now; retry with the same key"};
}

Writer::Writer(Database& database, Breaker& health, std::size_t queue_capacity)
    : database_(database),
      health_(health),
      batch_sizes_(metrics::histogram("orderonce_batch_size", "Commands in one commit",
                                      {1, 2, 4, 8, 16, 32, 64, 128, 256, kMaxBatch})),
      batch_times_(metrics::latency("orderonce_batch_seconds", "Time to load, decide, write and commit one batch")),
      reruns_(metrics::counter("orderonce_batch_reruns_total", "Transactions that failed and were run again")),
      crew_({1, queue_capacity, kMaxBatch}, [this](const Group& group) { serve(group); }) {}

Task<Result<void>> Writer::commit(Command& command, Priority priority) {
  if (!health_.allows()) co_return std::unexpected(database_is_down());
  Submission submission{.command = &command};
  submission.priority = priority;
  if (!co_await crew_.submit(submission)) {
    co_return fail(Code::unavailable, "the server is overloaded; retry with the same key");
  }
  if (!submission.outcome) co_return std::unexpected(database_is_down());
  co_return std::move(*submission.outcome);
}

void Writer::serve(const Group& group) {
  waits_for_locks_ = true;
  settle(group);
  wake_errands(group);
  if (committed_) committed_->keep_only_hot_rows();
}

// Those that queued before the database was found down would each wait out its timeouts again.
void Writer::drop_overdue(Group& group) const {
  const Tick oldest = std::max(tick() - kMaxWait, found_down_at_);
  std::erase_if(group, [&](const Submission* submission) { return submission->queued_at < oldest; });
}

// Halving isolates a command that cannot be committed from its neighbours.
void Writer::settle(Group group) {
  std::optional<DatabaseError> failure;
  for (int run = 1; run <= kRunsBeforeHalving; ++run) {
    drop_overdue(group);
    if (group.empty()) return;
    failure = try_to_transact(group);
    if (!failure) {
      for (Submission* submission : group) submission->outcome = Result<void>();
      return;
    }
    if (failure->kind == Kind::unreachable) {
      report_database_down(health_, *failure);
      found_down_at_ = tick();
      return;
    }
    // The rest of this group is sorted out without waiting, so that only those who need the row fail.
    if (failure->kind == Kind::locked) waits_for_locks_ = false;
    if (is_hopeless(*failure) || (failure->kind == Kind::locked && group.size() > 1)) break;
    reruns_.Increment();
  }
  if (group.size() == 1) {
    log::error("command_failed", {{"cause", failure->what()}});
    const Error fault{Code::internal, "the change could not be made; the server's log has the cause"};
    group.front()->outcome = std::unexpected(is_hopeless(*failure) ? fault : database_is_down());
    return;
  }
  const auto middle = group.begin() + static_cast<std::ptrdiff_t>(group.size() / 2);
  settle({group.begin(), middle});
  settle({middle, group.end()});
}

std::optional<DatabaseError> Writer::try_to_transact(const Group& group) {
  try {
    transact(group);
    report_database_up(health_);
    return std::nullopt;
  } catch (const DatabaseError& error) {
    if (error.kind == Kind::disconnected) connection_.reset();
    abandon_transaction();
    return error;
  } catch (const std::exception& bug) {
    abandon_transaction();
    return DatabaseError(Kind::rejected, bug.what());
  }
}

void Writer::transact(const Group& group) {
  const Tick start = tick();
  // Taken first, so that nothing of it outlasts a failure.
  const std::unique_ptr<Batch> previous = std::move(committed_);
  std::vector<Command*> commands;
  commands.reserve(group.size());
  for (const Submission* submission : group) commands.push_back(submission->command);

  if (!connection_ || connection_->is_left_behind()) connection_ = database_.connect(Purpose::writing);
  connection_->wait_for_locks(waits_for_locks_);
  connection_->begin_write();
  auto batch = std::make_unique<Batch>(*connection_, now());
  if (connection_->is_as_left() && previous) batch->inherit(*previous);
  batch->load_for(commands);
  for (Command* command : commands) command->decide(*batch);
  batch->commit();
  committed_ = std::move(batch);

  batch_sizes_.Observe(static_cast<double>(group.size()));
  batch_times_.Observe(std::chrono::duration<double>(tick() - start).count());
}

void Writer::abandon_transaction() {
  try {
    if (connection_) connection_->rollback();
  } catch (const DatabaseError&) {
    connection_.reset();
  }
}

}  // namespace orderonce::store
