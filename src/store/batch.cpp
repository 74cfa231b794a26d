#include "store/batch.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include <algorithm>
#include <utility>

#include "store/reader.hpp"

namespace orderonce::store {
namespace {

// More than a sale has on offer at once. Past it they are all read again.
constexpr std::size_t kMaxHotRows = 10'000;
// Rows that have cooled are sorted out whenever there are twice as many rows as the last time, and this many more.
constexpr std::size_t kCoolRowsKept = 128;

struct KeyHash {
  std::size_t operator()(KeyView key) const {
    return std::hash<std::string_view>()(key.text) ^ static_cast<std::size_t>(key.number);
  }
};

}  // namespace

// The batch's rows of one type.
struct Batch::Rows {
  struct State {
    Table::AnyRow row;       // null: there is none
    Table::AnyRow before;    // the row as the database has it, once it may differ
    bool is_known = false;   // false while it is only wanted
    bool is_stored = false;  // the database has a row under this key
    bool is_erased = false;  // and that row is to go
    bool is_new = false;     // `row` is to be inserted
    bool is_listed = false;  // in `changed`
  };
  struct Slot : State {
    std::string key_text;
    KeyView key = 0;

    void stands_as_stored() { State::operator=({.row = row, .is_known = true, .is_stored = row != nullptr}); }
  };

  const Table& table;
  std::deque<Slot> slots;
  boost::unordered_flat_map<KeyView, Slot*, KeyHash> by_key;
  std::vector<Slot*> wanted;
  std::vector<Slot*> changed;
  std::vector<Slot*> written_early;   // for a `select`
  std::vector<Table::AnyRow> erased;  // commands may still point at them
  std::size_t sort_out_at = kCoolRowsKept;

  Slot* find(KeyView key) const {
    const auto found = by_key.find(key);
    return found == by_key.end() ? nullptr : found->second;
  }

  Slot& make(KeyView key) {
    Slot& slot = slots.emplace_back();
    slot.key = key;
    slot.key.text = slot.key_text = key.text;
    by_key.emplace(slot.key, &slot);
    return slot;
  }

  Slot& find_or_make(KeyView key) {
    Slot* slot = find(key);
    return slot != nullptr ? *slot : make(key);
  }

  Slot& existing(KeyView key) const {
    Slot* slot = find(key);
    if (slot == nullptr || !slot->row) throw std::logic_error("a changed row is not in the batch");
    return *slot;
  }

  void* keep(Cells cells) {
    Slot& slot = find_or_make(Table::key_from(cells));
    if (!slot.row) {
      slot.row = table.row_from(cells);
      slot.stands_as_stored();
    }
    return slot.row.get();
  }

  void load(Connection& connection) {
    std::vector<KeyView> keys;
    keys.reserve(wanted.size());
    for (const Slot* slot : wanted) keys.push_back(slot->key);
    std::ranges::sort(keys);
    table.read(connection, keys, table.spec().needs_lock, [&](Cells cells) { keep(cells); });
    for (Slot* slot : wanted) slot->is_known = true;
    wanted.clear();
  }

  void list(Slot& slot) {
    if (!std::exchange(slot.is_listed, true)) changed.push_back(&slot);
  }

  void flush(Connection& connection) {
    std::ranges::sort(changed, {}, &Slot::key);
    std::vector<KeyView> removals;
    std::vector<void*> inserts;
    std::vector<Table::Change> updates;
    for (const Slot* slot : changed) {
      if (slot->is_erased) removals.push_back(slot->key);
      if (slot->row && slot->is_new) inserts.push_back(slot->row.get());
      if (slot->row && !slot->is_new && slot->before) updates.push_back({slot->before.get(), slot->row.get()});
    }
    table.remove(connection, removals);
    table.insert(connection, inserts);
    if (!updates.empty()) table.update(connection, updates);
  }

  // A command may go on changing a row through its reference, so these are compared again at the commit.
  void flush_early(Connection& connection) {
    flush(connection);
    for (Slot* slot : std::exchange(changed, {})) {
      slot->stands_as_stored();
      if (slot->row) slot->before = table.copy(slot->row.get());
      written_early.push_back(slot);
    }
  }

  void begin_anew() {
    for (Slot* slot : changed) slot->stands_as_stored();
    changed.clear();
    written_early.clear();
    erased.clear();
  }

  std::unique_ptr<Rows> only_hot() const {
    auto hot = std::make_unique<Rows>(Rows{.table = table});
    for (const Slot& slot : slots) {
      if (!slot.row || !table.is_hot(slot.row.get()) || slots.size() > kMaxHotRows) continue;
      Slot& kept = hot->make(slot.key);
      kept.row = slot.row;
      kept.stands_as_stored();
    }
    hot->sort_out_at += hot->slots.size() * 2;
    return hot;
  }

  void confirm_absences(Connection& connection) const {
    std::vector<KeyView> absent;
    for (const Slot& slot : slots) {
      if (slot.is_known && !slot.row && !slot.is_stored) absent.push_back(slot.key);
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

void* Batch::look_ahead(const Table& table, KeyView key, bool again) {
  Rows& rows = rows_of(table);
  const Rows::Slot* slot = rows.find(key);
  if (slot == nullptr) slot = rows.wanted.emplace_back(&rows.make(key));
  if (again && !slot->is_known) peeked_ahead_ = true;
  return slot->row.get();
}

void Batch::keep_only_hot_rows() {
  std::erase_if(tables_, [](const auto& rows) { return !rows->table.has_hot_rows(); });
  for (auto& rows : tables_) {
    if (rows->slots.size() >= rows->sort_out_at) rows = rows->only_hot();
    rows->begin_anew();
  }
  after_commit_.clear();
}

void Batch::inherit(Batch& committed) {
  committed.keep_only_hot_rows();
  tables_ = std::move(committed.tables_);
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

void* Batch::loaded_row(const Table& table, KeyView key) {
  const Rows::Slot* slot = rows_of(table).find(key);
  return slot == nullptr ? nullptr : slot->row.get();
}

void* Batch::find_row(const Table& table, KeyView key) {
  if (void* row = look_ahead(table, key, false)) return row;
  Rows& rows = rows_of(table);
  if (rows.wanted.empty()) return nullptr;
  rows.load(connection_);
  return loaded_row(table, key);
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

void* Batch::add(const Table& table, KeyView key, Table::AnyRow row, bool is_written) {
  Rows& rows = rows_of(table);
  Rows::Slot& slot = rows.find_or_make(key);
  // As the primary key would say, had the batch not loaded that row. The next run draws another id.
  if (slot.row && slot.is_stored && table.is_keyed_by_id()) {
    throw DatabaseError(DatabaseError::Kind::conflict, "another node has drawn this id");
  }
  if (slot.row) throw std::logic_error("a second row was made for one key of " + std::string(table.spec().name));
  slot.row = std::move(row);
  slot.is_known = true;
  if (is_written) {
    slot.is_new = true;
    rows.list(slot);
    ++changes_;
  }
  return slot.row.get();
}

void* Batch::mark_changed(const Table& table, KeyView key) {
  Rows& rows = rows_of(table);
  Rows::Slot& slot = rows.existing(key);
  if (!slot.is_new && !slot.before) slot.before = table.copy(slot.row.get());
  rows.list(slot);
  ++changes_;
  return slot.row.get();
}

void Batch::erase_row(const Table& table, KeyView key) {
  Rows& rows = rows_of(table);
  Rows::Slot& slot = rows.existing(key);
  rows.erased.push_back(std::exchange(slot.row, nullptr));
  slot.is_erased = slot.is_stored;
  rows.list(slot);
  ++changes_;
}

void Batch::commit() {
  if (must_confirm_absences_ && connection_.dialect().is_shared()) {
    for (const auto& rows : tables_) rows->confirm_absences(connection_);
  }
  for (const auto& rows : tables_) {
    for (Rows::Slot* slot : rows->written_early) rows->list(*slot);
    rows->flush(connection_);
  }
  connection_.commit();
  for (const auto& action : after_commit_) action();
}

}  // namespace orderonce::store
