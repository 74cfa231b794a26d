#pragma once

#include <atomic>
#include <cstdint>
#include <thread>

struct sqlite3;

namespace orderonce::store {

// Moves the write-ahead log into the database file on a thread of its own, so that commits go on meanwhile. The log
// restarts only once all of it has been moved. So each pass moves what was added during the one before, and the writer
// moves the little that is left in the end.
class Checkpointer {
 public:
  // Both connections must outlive it; `own` is used by nothing else.
  Checkpointer(sqlite3* writer, sqlite3* own);
  Checkpointer(const Checkpointer&) = delete;
  Checkpointer& operator=(const Checkpointer&) = delete;
  ~Checkpointer();

 private:
  enum class Phase : std::uint8_t { idle, moving, moved, stopping };

  void after_commit(int log_pages);
  void begin_pass(int log_pages);
  void serve();

  sqlite3* writer_;
  sqlite3* own_;
  std::atomic<Phase> phase_ = Phase::idle;
  int pages_left_by_readers_ = 0;
  int pages_at_last_pass_ = 0;
  int passes_ = 0;
  std::thread thread_;
};

}  // namespace orderonce::store
