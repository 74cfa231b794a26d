#include "store/transfer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <set>

#include "core/crypto.hpp"
#include "core/result.hpp"
#include "store/reader.hpp"
#include "store/sqlite.hpp"

namespace orderonce::store {
namespace {

// The mark takes the row of the shop's id, which a server claims as it starts, so the two cannot both get in. The id
// itself is not copied: it names the shop's keys in Redis, where a copy must not find the original's later replies.
constexpr std::string_view kMarked = "name = 'shop_id' AND value LIKE 'unfinished%'";
constexpr std::int64_t kRowsInPiece = 2000;
constexpr std::size_t kBytesInPiece = 1 << 20;

std::int64_t count_rows(Connection& connection, std::string_view rows) {
  return Reader(connection).integer(fmt::format("SELECT COUNT(*) FROM {}", rows));
}

std::string copied_rows(const TableLayout& table) {
  return table.name == "facts" ? "facts WHERE name <> 'shop_id'" : table.name;
}

bool has_table(Connection& connection, std::string_view name) {
  return std::ranges::contains(table_names(connection), name);
}

bool is_unfinished(Connection& connection) {
  return has_table(connection, "facts") && count_rows(connection, fmt::format("facts WHERE {}", kMarked)) > 0;
}

[[noreturn]] void refuse_target(std::string_view table) {
  throw Fatal(
      fmt::format("the database is not empty ({} has rows), and nothing is ever overwritten; name a new "
                  "data_dir, or a new MySQL database",
                  table));
}

void read_table(Connection& source, const TableLayout& table, const std::function<void(Cells, std::int64_t)>& take) {
  std::vector<Cell> piece;
  std::deque<std::string> kept;
  std::int64_t rows = 0;
  std::size_t bytes = 0;
  const auto hand_over = [&] {
    if (rows > 0) take(piece, std::exchange(rows, 0));
    piece.clear();
    kept.clear();
    bytes = 0;
  };
  source.query(fmt::format("SELECT {} FROM {}", table.columns, copied_rows(table)), {}, [&](Cells cells) {
    for (std::size_t i = 0; i < cells.size(); ++i) {
      Cell& cell = piece.emplace_back(cells[i]);
      if (cell.kind == Cell::Kind::text && table.is_blob[i] && source.dialect().is_shared())
        cell.kind = Cell::Kind::blob;
      if (!cell.bytes.empty()) cell.bytes = kept.emplace_back(cell.bytes);
      bytes += cell.bytes.size();
    }
    if (++rows == kRowsInPiece || bytes > kBytesInPiece) hand_over();
  });
  hand_over();
}

}  // namespace

std::vector<TableLayout> layout_of(const std::vector<Schema>& schemas) {
  const auto model = open_sqlite(":memory:")->connect(Purpose::maintenance);
  migrate(*model, schemas);
  std::vector<TableLayout> tables;
  for (const std::string& name : table_names(*model)) {
    if (name == kMigrationsTable) continue;
    TableLayout& table = tables.emplace_back(TableLayout{.name = name});
    model->query("SELECT name, type FROM pragma_table_info(?)", Arguments{name}, [&](Cells cells) {
      table.columns.append(table.columns.empty() ? "" : ", ").append(cells[0].bytes);
      table.is_blob.push_back(cells[1].bytes == "BLOB");
    });
  }
  return tables;
}

std::int64_t read_everything(Connection& source, const std::vector<TableLayout>& tables, const Progress& progress,
                             const TakeRows& take) {
  source.begin_snapshot();
  std::int64_t total = 0;
  for (const TableLayout& table : tables) total += count_rows(source, copied_rows(table));
  std::int64_t done = 0;
  for (const TableLayout& table : tables) {
    read_table(source, table, [&](Cells cells, std::int64_t rows) {
      take(table, cells);
      progress(done += rows, total);
    });
  }
  source.rollback();
  if (done != total) throw Fatal(fmt::format("the database counts {} rows but gave {}; it is damaged", total, done));
  return done;
}

Filling::Filling(Connection& target, const std::vector<Schema>& stored, std::vector<Schema> current)
    : target_(target),
      current_(std::move(current)),
      tables_(layout_of(stored)),
      mark_(fmt::format("unfinished {}", random_number())) {
  clear();
  migrate(target_, stored);
  mark();
}

// What a copy that broke off has left may be of another version, so the tables go too.
void Filling::clear() {
  std::set<std::string> ours;
  for (const auto& schemas : {schemas_at(current_, stored_versions(target_, current_)), current_}) {
    for (const TableLayout& table : layout_of(schemas)) ours.insert(table.name);
  }
  const std::vector<std::string> present = table_names(target_);
  if (!is_unfinished(target_)) {
    for (const std::string& table : present) {
      if (table != kMigrationsTable && Reader(target_).integer(fmt::format("SELECT 1 FROM `{}` LIMIT 1", table)) == 1) {
        refuse_target(table);
      }
    }
  }
  if (has_table(target_, "facts")) mark();
  const auto drop = [&](std::string_view table) {
    if (std::ranges::contains(present, table)) target_.query(fmt::format("DROP TABLE {}", table), {}, {});
  };
  // The mark outlasts every row.
  ours.erase("facts");
  std::ranges::for_each(ours, drop);
  drop("facts");
  drop(kMigrationsTable);
}

void Filling::mark() {
  target_.rollback();
  target_.begin_write();
  try {
    target_.execute(fmt::format("DELETE FROM facts WHERE {}", kMarked), {});
    target_.execute("INSERT INTO facts (name, value) VALUES ('shop_id', ?)", Arguments{mark_});
    target_.commit();
  } catch (const DatabaseError& error) {
    if (error.kind == DatabaseError::Kind::conflict) refuse_target("facts");
    throw;
  }
}

void Filling::add(std::string_view table, std::string_view columns, Cells rows) {
  const auto layout = std::ranges::find(tables_, table, &TableLayout::name);
  if (layout == tables_.end() || layout->columns != columns || rows.size() % layout->is_blob.size() != 0) {
    throw Fatal(fmt::format("the rows of {} do not fit this release's table", table));
  }
  target_.begin_write();
  insert_cells(target_, fmt::format("{} ({})", table, columns), layout->is_blob.size(), rows);
  target_.commit();
  added_[layout->name] += std::ssize(rows) / std::ssize(layout->is_blob);
}

void Filling::finish() {
  for (const TableLayout& table : tables_) {
    if (count_rows(target_, copied_rows(table)) != added_[table.name]) {
      throw Fatal(
          fmt::format("the copy of {} has another number of rows; is something else writing there?", table.name));
    }
  }
  target_.rollback();
  migrate(target_, current_);
  target_.begin_write();
  target_.execute("DELETE FROM facts WHERE name = 'shop_id' AND value = ?", Arguments{mark_});
  target_.commit();
  require_whole(target_, current_);
}

bool is_mark_of_filling(std::string_view shop_id) { return shop_id.starts_with("unfinished"); }

void require_whole(Connection& connection, const std::vector<Schema>& schemas) {
  stored_versions(connection, schemas);
  const bool is_partial = is_unfinished(connection);
  connection.rollback();
  if (is_partial) {
    throw Fatal("the database holds only part of a shop; run orderonce restore or migrate-data again, as before");
  }
}

}  // namespace orderonce::store
