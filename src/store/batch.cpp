#include "store/batch.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "store/reader.hpp"

namespace orderonce::store {

// The batch's rows of one type.
struct Batch::Rows {
  struct Slot {
    Table::AnyRow row;       // null: there is none
    Table::AnyRow before;    // the row as the database has it, once it may differ
    bool is_known = false;   // false while it is only wanted
    bool is_stored = false;  // the database has a row under this key
    bool is_erased = false;  // and that row is to go
    bool is_new = false;     // `row` is to be inserted
    bool is_listed = false;  // in `changed`
  };
  using Entry = std::pair<const Key, Slot>;

  const Table& table;
  std::unordered_map<Key, Slot> slots;
  std::vector<Key> wanted;
  std::vector<Entry*> changed;
  std::vector<Entry*> written_early;  // for a `select`
  std::vector<Table::AnyRow> erased;  // commands may still point at them

  void* keep(Cells cells) {
    Slot& slot = slots[Table::key_from(cells)];
    if (!slot.row) slot = {.row = table.row_from(cells), .is_known = true, .is_stored = true};
    return slot.row.get();
  }

  void load(Connection& connection) {
    std::ranges::sort(wanted);
    table.read(connection, wanted, table.spec().needs_lock, [&](Cells cells) { keep(cells); });
    for (const Key& key : wanted) slots[key].is_known = true;
    wanted.clear();
  }

  Entry& existing(const Key& key) {
    const auto found = slots.find(key);
    if (found == slots.end() || !found->second.row) throw std::logic_error("a changed row is not in the batch");
    return *found;
  }

  void list(Entry& entry) {
    if (!std::exchange(entry.second.is_listed, true)) changed.push_back(&entry);
  }

  void flush(Connection& connection) {
    std::ranges::sort(changed, [](const Entry* left, const Entry* right) { return left->first < right->first; });
    std::vector<Key> removals;
    std::vector<void*> inserts;
    std::vector<Table::Change> updates;
    for (const Entry* entry : changed) {
      const Slot& slot = entry->second;
      if (slot.is_erased) removals.push_back(entry->first);
      if (slot.row && slot.is_new) inserts.push_back(slot.row.get());
      if (slot.row && !slot.is_new && slot.before) updates.push_back({slot.before.get(), slot.row.get()});
    }
    table.remove(connection, removals);
    table.insert(connection, inserts);
    if (!updates.empty()) table.update(connection, updates);
  }

  // A command may go on changing a row through its reference, so these are compared again at the commit.
  void flush_early(Connection& connection) {
    flush(connection);
    for (Entry* entry : std::exchange(changed, {})) {
      const Table::AnyRow row = entry->second.row;
      entry->second = {
          .row = row, .before = row ? table.copy(row.get()) : nullptr, .is_known = true, .is_stored = row != nullptr};
      written_early.push_back(entry);
    }
  }

  void confirm_absences(Connection& connection) const {
    std::vector<Key> absent;
    for (const auto& [key, slot] : slots) {
      if (slot.is_known && !slot.row && !slot.is_stored) absent.push_back(key);
    }
    bool has_appeared = false;
    table.read(connection, absent, false, [&](Cells /*cells*/) { has_appeared = true; });
    if (has_appeared) throw DatabaseError(DatabaseError::Kind::conflict, "a row appeared while a batch was decided");
  }
};

Batch::Batch(Connection& connection, Instant time) : connection_(connection), time_(time) {}

Batch::~Batch() = default;

Instant Batch::database_time() {
  if (!database_time_) database_time_ = connection_.dialect().is_shared() ? Reader(connection_).database_time() : time_;
  return *database_time_;
}

Batch::Rows& Batch::rows_of(const Table& table) {
  for (const auto& rows : tables_) {
    if (&rows->table == &table) return *rows;
  }
  const auto rank = [](const Table& ranked) { return std::pair(ranked.spec().order, ranked.spec().name); };
  const auto later = std::ranges::find_if(tables_, [&](const auto& rows) { return rank(rows->table) > rank(table); });
  return **tables_.insert(later, std::make_unique<Rows>(Rows{.table = table}));
}

void* Batch::look_ahead(const Table& table, const Key& key, bool again) {
  Rows& rows = rows_of(table);
  const auto [entry, is_new] = rows.slots.try_emplace(key);
  if (is_new) rows.wanted.push_back(key);
  if (again && !entry->second.is_known) peeked_ahead_ = true;
  return entry->second.row.get();
}

void Batch::load_for(std::span<Command* const> commands) {
  std::vector<Command*> unfinished(commands.begin(), commands.end());
  while (true) {
    std::erase_if(unfinished, [&](Command* command) {
      peeked_ahead_ = false;
      command->prefetch(*this);
      return !peeked_ahead_;
    });
    // One table at a time, since its rows may lead to more rows of the tables that are locked after it.
    const auto next = std::ranges::find_if(tables_, [](const auto& rows) { return !rows->wanted.empty(); });
    if (next == tables_.end()) return;
    (*next)->load(connection_);
  }
}

void* Batch::loaded_row(const Table& table, const Key& key) {
  const Rows& rows = rows_of(table);
  const auto found = rows.slots.find(key);
  return found == rows.slots.end() ? nullptr : found->second.row.get();
}

void* Batch::find_row(const Table& table, const Key& key) {
  if (void* row = look_ahead(table, key, false)) return row;
  Rows& rows = rows_of(table);
  if (rows.wanted.empty()) return nullptr;
  rows.load(connection_);
  return rows.slots[key].row.get();
}

std::vector<void*> Batch::select_rows(const Table& table, std::string_view condition, Cells arguments) {
  for (const auto& earlier : tables_) earlier->flush_early(connection_);
  Rows& rows = rows_of(table);
  std::string sql = table.select_where(condition);
  if (table.spec().needs_lock) sql += connection_.dialect().locking;
  std::vector<void*> found;
  connection_.query(sql, arguments, [&](Cells cells) { found.push_back(rows.keep(cells)); });
  return found;
}

void* Batch::add(const Table& table, const Key& key, Table::AnyRow row, bool is_written) {
  Rows& rows = rows_of(table);
  Rows::Entry& entry = *rows.slots.try_emplace(key).first;
  Rows::Slot& slot = entry.second;
  if (slot.row) throw std::logic_error("a second row was made for one key of " + std::string(table.spec().name));
  slot.row = std::move(row);
  slot.is_known = true;
  if (is_written) {
    slot.is_new = true;
    rows.list(entry);
    ++changes_;
  }
  return slot.row.get();
}

void* Batch::mark_changed(const Table& table, const Key& key) {
  Rows& rows = rows_of(table);
  Rows::Entry& entry = rows.existing(key);
  Rows::Slot& slot = entry.second;
  if (!slot.is_new && !slot.before) slot.before = table.copy(slot.row.get());
  rows.list(entry);
  ++changes_;
  return entry.second.row.get();
}

void Batch::erase_row(const Table& table, const Key& key) {
  Rows& rows = rows_of(table);
  Rows::Entry& entry = rows.existing(key);
  rows.erased.push_back(std::exchange(entry.second.row, nullptr));
  entry.second.is_erased = entry.second.is_stored;

  rows.list(entry);
  ++changes_;
}

void Batch::commit() {
  if (must_confirm_absences_ && connection_.dialect().is_shared()) {
    for (const auto& rows : tables_) rows->confirm_absences(connection_);
  }
  for (const auto& rows : tables_) {
    for (Rows::Entry* entry : rows->written_early) rows->list(*entry);
    rows->flush(connection_);
  }
  connection_.commit();
  for (const auto& action : after_commit_) action();
}

}  // namespace orderonce::store
