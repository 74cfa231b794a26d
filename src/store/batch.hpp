#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "store/table.hpp"

namespace orderonce::store {

class Batch;

// One caller's change. Both steps run on the writer's thread, and run again, on a new batch, when a transaction
// fails or its commit goes unanswered. So they keep their outcome only by overwriting it, do nothing outside the
// batch, and recognise their own earlier effect.
class Command {
 public:
  virtual ~Command() = default;

  // Names the rows that `decide` will need, so that one statement for each table locks them for the whole batch.
  // Only speed depends on it: `decide` loads whatever else it asks for.
  virtual void prefetch(Batch& /*batch*/) {}
  virtual void decide(Batch& batch) = 0;
};

// The rows of one transaction. Commands read and change them in memory, in arrival order, and see each other's
// changes; the changes are written together at the end. Rows stay where they are for the life of the batch.
class Batch {
 public:
  Batch(Connection& connection, Instant time);
  Batch(const Batch&) = delete;
  Batch& operator=(const Batch&) = delete;
  ~Batch();

  Instant now() const { return time_; }
  // The clock that all nodes share, for leases.
  Instant database_time();

  // For `prefetch`.
  template <class Row>
  void want(KeyView key) {
    look_ahead(Table::of<Row>(), key, false);
  }
  // For `prefetch`, when the row says what else is needed. Null until it is loaded; `prefetch` then runs again.
  template <class Row>
  const Row* peek(KeyView key) {
    return static_cast<const Row*>(look_ahead(Table::of<Row>(), key, true));
  }

  // Locked until the commit. Null if there is none.
  template <class Row>
  const Row* find(KeyView key) {
    return static_cast<const Row*>(find_row(Table::of<Row>(), key));
  }
  // Null unless the batch has it already.
  template <class Row>
  const Row* loaded(KeyView key) {
    return static_cast<const Row*>(loaded_row(Table::of<Row>(), key));
  }
  // For a row that another row refers to.
  template <class Row>
  const Row& get(KeyView key) {
    const Row* row = find<Row>(key);
    if (row == nullptr) throw std::runtime_error("a row is missing from " + std::string(Row::kTable.name));
    return *row;
  }
  // Writes what has changed so far, then asks the database: for jobs and rare commands. The rows are locked.
  template <class Row>
  std::vector<const Row*> select(std::string_view condition, Arguments arguments = {}) {
    std::vector<const Row*> rows;
    for (void* row : select_rows(Table::of<Row>(), condition, arguments)) rows.push_back(static_cast<Row*>(row));
    return rows;
  }

  // If another node inserts the same key first, the batch runs again.
  template <class Row>
  Row& insert(Row row) {
    const Key key = row.key();
    return *static_cast<Row*>(add(Table::of<Row>(), key, std::make_shared<Row>(std::move(row)), true));
  }

  // Only the columns that end up different are written.
  template <class Row>
  Row& edit(const Row& row) {
    return *static_cast<Row*>(mark_changed(Table::of<Row>(), row.key()));
  }
  template <class Row>
  void erase(const Row& row) {
    erase_row(Table::of<Row>(), row.key());
  }
  // Lets later commands find a row that is written through another row type of the same table.
  template <class Row>
  void mirror(Row row) {
    const Key key = row.key();
    add(Table::of<Row>(), key, std::make_shared<Row>(std::move(row)), false);
  }

  // How many inserts, edits and erasures there have been.
  std::size_t changes() const { return changes_; }
  // An absent row cannot be locked, so another node may have made it since. A command that refuses writes nothing
  // that would collide with it, and calls this instead: the batch runs again if such a row has appeared.
  void confirm_absences() { must_confirm_absences_ = true; }
  // Runs on the writer's thread once the batch is durable, so it must be quick.
  void after_commit(std::function<void()> action) { after_commit_.push_back(std::move(action)); }

  // For the writer.
  // Takes over the hot rows of a committed batch, after which nobody has written.
  void inherit(Batch& committed);
  void load_for(std::span<Command* const> commands);
  void commit();
  // After the commit: frees all that the next batch cannot inherit.
  void keep_only_hot_rows();

 private:
  struct Rows;

  Rows& rows_of(const Table& table);
  void* look_ahead(const Table& table, KeyView key, bool again);
  void* loaded_row(const Table& table, KeyView key);
  void* find_row(const Table& table, KeyView key);
  std::vector<void*> select_rows(const Table& table, std::string_view condition, Cells arguments);
  void* add(const Table& table, KeyView key, Table::AnyRow row, bool is_written);
  void* mark_changed(const Table& table, KeyView key);
  void erase_row(const Table& table, KeyView key);

  Connection& connection_;
  Instant time_;
  std::optional<Instant> database_time_;
  std::vector<std::unique_ptr<Rows>> tables_;  // in lock order
  std::vector<std::function<void()>> after_commit_;
  std::size_t changes_ = 0;
  bool peeked_ahead_ = false;
  bool must_confirm_absences_ = false;
};

}  // namespace orderonce::store
