#include "store/sqlite.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

#include <map>
#include <thread>
#include <vector>

#include "store/sqlite_checkpointer.hpp"
#include "store/sqlite_vfs.hpp"

namespace orderonce::store {
namespace {

using Kind = DatabaseError::Kind;

constexpr Dialect kSqlite{
    .family = Dialect::Family::sqlite,
    // For a list of keys SQLite builds a table, which costs more than a statement for each.
    .rows_per_read = 1,
    .rows_per_insert = 16,
    // An update of several rows makes SQLite journal every page that it touches a second time.
    .rows_per_update = 1,
    // So does an insert, unless it need not be undone by itself. We roll back the whole transaction anyway.
    .insert_into = "INSERT OR FAIL INTO",
    .locking = "",
    .clock = "SELECT CAST((julianday('now') - 2440587.5) * 86400000 AS INTEGER)",
};

constexpr std::size_t kMaxKeptStatements = 500;

Kind kind_of(int code, std::string_view message) {
  if (code == SQLITE_CONSTRAINT_UNIQUE || code == SQLITE_CONSTRAINT_PRIMARYKEY) return Kind::conflict;
  switch (code & 0xFF) {
    case SQLITE_BUSY:
    case SQLITE_LOCKED: return Kind::conflict;
    case SQLITE_FULL:
    case SQLITE_IOERR:
    case SQLITE_CANTOPEN:
    case SQLITE_READONLY:
    case SQLITE_NOMEM: return Kind::unreachable;
    default: return message.contains("already exists") ? Kind::already_exists : Kind::rejected;
  }
}

constexpr std::uintmax_t kLargeFile = 1 << 30;

// The writer's holds the inner pages of the indexes, and little more. Until the file is large, a commit that has split
// a page walks through the whole cache, which costs more than reading leaves again from the system's.
int cache_kib(Purpose purpose, std::uintmax_t file_size) {
  if (purpose == Purpose::reading) return 2'000;
  if (purpose == Purpose::maintenance) return 48'000;
  return file_size > kLargeFile ? 32'000 : 6'000;
}

// Another process, such as a key import, holds the write lock. A busy server leaves only short gaps between its
// batches, so this looks often, for about five seconds.
int wait_while_busy(void* /*context*/, int tries) {
  constexpr int kMaxTries = 25'000;
  std::this_thread::sleep_for(150us);
  return tries < kMaxTries ? 1 : 0;
}

std::uintmax_t bytes_in(const std::filesystem::path& file) {
  std::error_code absent;
  const std::uintmax_t size = std::filesystem::file_size(file, absent);
  return absent ? 0 : size;
}

class SqliteConnection final : public Connection {
 public:
  SqliteConnection(const std::filesystem::path& file, Purpose purpose, const char* vfs) {
    sqlite3* opened = nullptr;
    const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    const int status = sqlite3_open_v2(file.c_str(), &opened, flags, vfs);
    handle_.reset(opened);
    check(status);
    sqlite3_busy_handler(opened, wait_while_busy, nullptr);
    // A database that is only looked at, and perhaps refused, keeps its bytes: its kind of journal, and a crash's log.
    const bool is_kept_as_found = purpose == Purpose::maintenance && bytes_in(file) > 0;
    if (is_kept_as_found && bytes_in(file.string() + "-wal") > 0) {
      sqlite3_db_config(opened, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
    }
    // Debian's build overwrites what is deleted, which doubles the writes of a clean-up. Secrets are sealed anyway.
    const std::string pragmas = fmt::format(
        "{}PRAGMA synchronous = FULL; PRAGMA secure_delete = FAST; "
        "PRAGMA journal_size_limit = 268435456; PRAGMA cache_size = -{}",
        is_kept_as_found ? "" : "PRAGMA journal_mode = WAL; ", cache_kib(purpose, bytes_in(file)));

    check(sqlite3_exec(opened, pragmas.c_str(), nullptr, nullptr, nullptr));
    if (purpose == Purpose::writing) {
      sync_log();
      checkpointing_ = std::make_unique<SqliteConnection>(file, Purpose::reading, vfs);
      checkpointer_.emplace(opened, checkpointing_->handle_.get());
    }
  }

  const Dialect& dialect() const override { return kSqlite; }

  void query(std::string_view sql, Cells arguments, const OnRow& on_row) override {
    // Reset however this ends, or the statement would keep its snapshot.
    const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_reset)> running(prepared(sql), sqlite3_reset);
    int position = 0;
    for (const Cell& argument : arguments) check(bind(running.get(), ++position, argument));
    int status = 0;
    while ((status = sqlite3_step(running.get())) == SQLITE_ROW) on_row(cells_of(running.get()));
    if (status != SQLITE_DONE) check(status);
  }

  void execute(std::string_view sql, Cells arguments) override { query(sql, arguments, {}); }
  void begin_write() override { execute("BEGIN IMMEDIATE", {}); }
  void begin_snapshot() override { execute("BEGIN", {}); }
  void commit() override { execute("COMMIT", {}); }
  bool is_as_left() override {
    std::int64_t version = 0;
    query("PRAGMA data_version", {}, [&](Cells cells) { version = cells.front().number; });
    return std::exchange(data_version_, version) == version;
  }
  void rollback() override {
    if (sqlite3_get_autocommit(handle_.get()) == 0) execute("ROLLBACK", {});
  }

 private:
  using Statement = std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>;

  void check(int status) const {
    if (status == SQLITE_OK) return;
    const std::string message = sqlite3_errmsg(handle_.get());
    throw DatabaseError(kind_of(sqlite3_extended_errcode(handle_.get()), message), "SQLite: " + message);
  }

  // A killed process may have left a commit that it had written but not synced, and repeats are answered from it.
  void sync_log() {
    query("PRAGMA schema_version", {}, [](Cells /*cells*/) {});
    sqlite3_file* log = nullptr;
    check(sqlite3_file_control(handle_.get(), "main", SQLITE_FCNTL_JOURNAL_POINTER, static_cast<void*>(&log)));
    if (log->pMethods->xSync(log, SQLITE_SYNC_NORMAL) != SQLITE_OK) {
      throw DatabaseError(Kind::unreachable, "SQLite: cannot sync the log");
    }
  }

  sqlite3_stmt* prepared(std::string_view sql) {
    if (const auto kept = statements_.find(sql); kept != statements_.end()) return kept->second.get();
    if (statements_.size() == kMaxKeptStatements) statements_.clear();
    sqlite3_stmt* statement = nullptr;
    check(sqlite3_prepare_v3(handle_.get(), sql.begin(), static_cast<int>(sql.size()), SQLITE_PREPARE_PERSISTENT,
                             &statement, nullptr));
    statements_.emplace(sql, Statement(statement, sqlite3_finalize));
    return statement;
  }

  static int bind(sqlite3_stmt* statement, int position, const Cell& cell) {
    // A null pointer would be bound as NULL.
    const char* bytes = cell.bytes.empty() ? "" : cell.bytes.begin();
    const int size = static_cast<int>(cell.bytes.size());
    switch (cell.kind) {
      case Cell::Kind::integer: return sqlite3_bind_int64(statement, position, cell.number);
      case Cell::Kind::text: return sqlite3_bind_text(statement, position, bytes, size, SQLITE_STATIC);
      case Cell::Kind::blob: return sqlite3_bind_blob(statement, position, bytes, size, SQLITE_STATIC);
      default: return sqlite3_bind_null(statement, position);
    }
  }

  Cells cells_of(sqlite3_stmt* statement) {
    row_.assign(static_cast<std::size_t>(sqlite3_column_count(statement)), Cell());
    for (int column = 0; Cell& cell : row_) {
      sqlite3_value* value = sqlite3_column_value(statement, column++);
      const int type = sqlite3_value_type(value);
      if (type == SQLITE_TEXT || type == SQLITE_BLOB) {
        const auto* bytes = static_cast<const char*>(sqlite3_value_blob(value));
        cell = std::string_view(bytes, static_cast<std::size_t>(sqlite3_value_bytes(value)));
        if (type == SQLITE_BLOB) cell.kind = Cell::Kind::blob;
      } else if (type != SQLITE_NULL) {
        cell = static_cast<std::int64_t>(sqlite3_value_int64(value));
      }
    }
    return row_;
  }

  std::unique_ptr<sqlite3, decltype(&sqlite3_close_v2)> handle_{nullptr, sqlite3_close_v2};
  std::map<std::string, Statement, std::less<>> statements_;
  std::vector<Cell> row_;
  std::optional<std::int64_t> data_version_;
  std::unique_ptr<SqliteConnection> checkpointing_;
  std::optional<Checkpointer> checkpointer_;
};

class SqliteDatabase final : public Database {
 public:
  explicit SqliteDatabase(std::filesystem::path file) : file_(std::move(file)) {}

  const Dialect& dialect() const override { return kSqlite; }
  std::unique_ptr<Connection> connect(Purpose purpose) override {
    return std::make_unique<SqliteConnection>(file_, purpose, purpose == Purpose::writing ? writing_vfs() : nullptr);
  }

 private:
  std::filesystem::path file_;
};

}  // namespace

std::unique_ptr<Database> open_sqlite(const std::filesystem::path& file) {
  // Counting its memory takes a lock that all connections share, for every allocation.
  [[maybe_unused]] static const int configured = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  return std::make_unique<SqliteDatabase>(file);
}

}  // namespace orderonce::store
