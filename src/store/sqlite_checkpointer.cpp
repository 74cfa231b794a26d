#include "store/sqlite_checkpointer.hpp"

#include <sqlite3.h>

namespace orderonce::store {
namespace {

// A longer log moves a page that is written often only once, but takes longer to recover after a crash.
constexpr int kPagesPerCheckpoint = 16'000;
// The writer moves this many in about the time of a commit.
constexpr int kFewPages = 400;
// On a disk that cannot keep up, the writer must wait at last, or the log would grow for ever.
constexpr int kMaxPasses = 5;

}  // namespace

Checkpointer::Checkpointer(sqlite3* writer, sqlite3* own) : writer_(writer), own_(own), thread_([this] { serve(); }) {
  const auto hook = [](void* self, sqlite3* /*connection*/, const char* /*schema*/, int log_pages) {
    static_cast<Checkpointer*>(self)->after_commit(log_pages);
    return SQLITE_OK;
  };
  sqlite3_wal_hook(writer_, hook, this);
}

Checkpointer::~Checkpointer() {
  sqlite3_wal_hook(writer_, nullptr, nullptr);
  phase_ = Phase::stopping;
  phase_.notify_one();
  thread_.join();
}

// Each pass starts right after a commit, when the log cannot restart under it. SQLite before 3.51.3 can lose pages
// if it does.
void Checkpointer::after_commit(int log_pages) {
  if (log_pages < pages_left_by_readers_) pages_left_by_readers_ = 0;
  const Phase phase = phase_;
  const bool is_due = phase == Phase::idle && log_pages >= pages_left_by_readers_ + kPagesPerCheckpoint;
  const bool lags = phase == Phase::moved && log_pages > pages_at_last_pass_ + kFewPages && passes_ < kMaxPasses;
  if (is_due || lags) {
    begin_pass(log_pages);
  } else if (phase == Phase::moved) {
    sqlite3_wal_checkpoint_v2(writer_, nullptr, SQLITE_CHECKPOINT_PASSIVE, nullptr, nullptr);
    // A long read keeps the log from restarting. Trying again after every commit would not help.
    pages_left_by_readers_ = log_pages;
    passes_ = 0;
    phase_ = Phase::idle;
  }
}

void Checkpointer::begin_pass(int log_pages) {
  pages_at_last_pass_ = log_pages;
  ++passes_;
  phase_ = Phase::moving;
  phase_.notify_one();
}

void Checkpointer::serve() {
  for (Phase phase = phase_; phase != Phase::stopping; phase = phase_) {
    if (phase != Phase::moving) {
      phase_.wait(phase);
      continue;
    }
    sqlite3_wal_checkpoint_v2(own_, nullptr, SQLITE_CHECKPOINT_PASSIVE, nullptr, nullptr);
    // SQLite syncs the file only at the end of the log, which would leave that wait to the writer.
    sqlite3_file* file = nullptr;
    sqlite3_file_control(own_, "main", SQLITE_FCNTL_FILE_POINTER, static_cast<void*>(&file));
    file->pMethods->xSync(file, SQLITE_SYNC_NORMAL);
    phase_.compare_exchange_strong(phase, Phase::moved);
  }
}

}  // namespace orderonce::store
