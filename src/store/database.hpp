#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

#include "core/names.hpp"
#include "core/time.hpp"

namespace orderonce::store {

// Bytes that are not text.
struct Blob {
  std::string bytes;
};

// One argument of a statement, or one cell of its result. It only points at its bytes.
struct Cell {
  enum class Kind : std::uint8_t { null, integer, text, blob };

  // NOLINTBEGIN(google-explicit-constructor): arguments are written as a plain list
  Cell() = default;
  Cell(std::int64_t value) : kind(Kind::integer), number(value) {}
  Cell(Instant time) : Cell(time.time_since_epoch().count()) {}
  Cell(std::string_view text) : kind(Kind::text), bytes(text) {}
  Cell(const std::string& text) : Cell(std::string_view(text)) {}
  Cell(const Blob& blob) : kind(Kind::blob), bytes(blob.bytes) {}
  Cell(Named auto choice) : Cell(name_of(choice)) {}
  // NOLINTEND(google-explicit-constructor)

  bool operator==(const Cell&) const = default;

  Kind kind = Kind::null;
  std::int64_t number = 0;
  std::string_view bytes;
};

using Cells = std::span<const Cell>;
using Arguments = std::initializer_list<Cell>;
// The cells last only for the call. It may not use the connection.
using OnRow = std::function<void(Cells)>;

struct DatabaseError : std::runtime_error {
  enum class Kind : std::uint8_t {
    conflict,        // a deadlock, a unique index or a lost race: run it again
    locked,          // someone has held a row for long, and may go on
    disconnected,    // connect and run it again; a commit may or may not have happened
    unreachable,     // no server answers, or its disk is full
    already_exists,  // a migration step that has been taken
    rejected,        // this statement will never work
  };

  DatabaseError(Kind cause, const std::string& message) : std::runtime_error(message), kind(cause) {}

  Kind kind;
};

// All that differs in SQL between the databases.
struct Dialect {
  enum class Family : std::uint8_t { sqlite, mysql };

  Family family;
  std::size_t rows_per_read;
  std::size_t rows_per_insert;
  std::size_t rows_per_update;
  std::string_view insert_into;
  std::string_view locking;  // ends a SELECT whose rows will be decided on
  std::string_view clock;    // selects the database's time, in milliseconds

  // Whether other nodes write to it at the same time.
  bool is_shared() const { return family == Family::mysql; }
};

// Used by one thread at a time. Every call may throw `DatabaseError`. In SQL, each ? is an argument.
class Connection {
 public:
  virtual ~Connection() = default;

  virtual const Dialect& dialect() const = 0;
  virtual void query(std::string_view sql, Cells arguments, const OnRow& on_row) = 0;
  // May be held back, to travel with the next query or the commit; its error is then thrown there.
  virtual void execute(std::string_view sql, Cells arguments) = 0;

  // Runs a statement for each `width` cells, in one call. False, with nothing done, unless that is the quicker way.
  virtual bool execute_in_bulk(std::string_view /*sql*/, std::size_t /*width*/, Cells /*cells*/) { return false; }

  virtual void begin_write() = 0;
  // Reads see one moment of the database until `rollback`.
  virtual void begin_snapshot() = 0;
  // Durable when it returns. For a writer, so is all that the transaction has read.
  virtual void commit() = 0;
  virtual void rollback() = 0;

  // In a transaction: true only if no other connection has written since this was last asked.
  virtual bool is_as_left() { return false; }
  // Whether a locking read waits for a row that is locked, or is `locked` at once.
  virtual void wait_for_locks(bool /*waits*/) {}
  // Whether the database has moved to another of its hosts, so that this connection must be dropped.
  virtual bool is_left_behind() const { return false; }
};

enum class Purpose : std::uint8_t {
  writing,      // the one writer of a process
  reading,      // short reads, which give up on a silent server
  maintenance,  // migrations, audits and copies, which may take long
};

// A source of connections. Safe on any thread.
class Database {
 public:
  virtual ~Database() = default;

  virtual const Dialect& dialect() const = 0;
  virtual std::unique_ptr<Connection> connect(Purpose purpose) = 0;
};

}  // namespace orderonce::store
