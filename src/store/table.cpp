#include "store/table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <map>
#include <utility>

namespace orderonce::store {
namespace {

constexpr std::size_t kStatementBytes = 1 << 20;

// SQLite compiles and keeps each distinct statement, so there the sizes are held to powers of two.
std::size_t chunk_size(const Dialect& dialect, std::size_t wanted) {
  return dialect.family == Dialect::Family::sqlite ? std::bit_floor(wanted) : wanted;
}

// `statement` gives the SQL for a list of placeholders.
void run_for_keys(Connection& connection, Cells keys, const std::function<std::string(std::string_view)>& statement,
                  const std::function<void(std::string_view, Cells)>& run) {
  std::string sql;
  for (std::size_t keys_in_sql = 0; !keys.empty(); keys = keys.subspan(keys_in_sql)) {
    const std::size_t size = std::min(keys.size(), connection.dialect().rows_per_read);
    if (size != std::exchange(keys_in_sql, size)) sql = statement(placeholders(size));
    run(sql, keys.first(size));
  }
}

// UPDATE t SET a = CASE key WHEN ? THEN ? WHEN ? THEN ? END WHERE key IN (?,?)
std::string update_statement(std::string_view table, std::string_view key, std::span<const std::string_view> columns,
                             std::size_t rows) {
  std::string value = "?";
  if (rows > 1) {
    value = fmt::format("CASE {}", key);
    for (std::size_t i = 0; i < rows; ++i) value += " WHEN ? THEN ?";
    value += " END";
  }
  std::string assignments;
  for (const std::string_view column : columns)
    assignments += fmt::format("{}{} = {}", assignments.empty() ? "" : ", ", column, value);
  return fmt::format("UPDATE {} SET {} WHERE {} IN ({})", table, assignments, key, placeholders(rows));
}

}  // namespace

std::string placeholders(std::size_t count) {
  std::string text((count * 2) - 1, ',');
  for (std::size_t at = 0; at < text.size(); at += 2) text[at] = '?';
  return text;
}

void insert_cells(Connection& connection, std::string_view target, std::size_t width, Cells cells) {
  const std::size_t most_rows = connection.dialect().rows_per_insert;
  const std::string row = '(' + placeholders(width) + ')';
  const std::string for_one_row = fmt::format("{} {} VALUES {}", connection.dialect().insert_into, target, row);
  std::string sql;
  std::size_t rows_in_sql = 0;
  while (!cells.empty()) {
    std::size_t rows = 0;
    for (std::size_t bytes = 0; rows < std::min(most_rows, cells.size() / width) && bytes < kStatementBytes; ++rows) {
      for (const Cell& cell : cells.subspan(rows * width, width)) bytes += cell.bytes.size();
    }
    rows = chunk_size(connection.dialect(), rows);
    const Cells chunk = cells.first(rows * width);
    cells = cells.subspan(chunk.size());
    if (connection.execute_in_bulk(for_one_row, width, chunk)) continue;
    if (rows != std::exchange(rows_in_sql, rows)) {
      sql = for_one_row;
      for (std::size_t i = 1; i < rows; ++i) sql.append(",").append(row);
    }
    connection.execute(sql, chunk);
  }
}

Table::Table(TableSpec spec, Make make, Visit visit, Test hot_test)
    : spec_(spec), make_(make), visit_(visit), is_hot_(hot_test) {
  const AnyRow sample = make_(nullptr);
  Columns describing(columns_);
  visit_(sample.get(), describing);
  for (const auto& column : columns_) column_list_.append(column_list_.empty() ? "" : ", ").append(column.name);

  std::vector<Cell> cells;
  std::deque<std::string> packed;
  Columns converting(cells, packed);
  visit_(sample.get(), converting);
  key_kind_ = cells.front().kind;
}

std::string Table::select_where(std::string_view condition) const {
  return fmt::format("SELECT {} FROM {} WHERE {}", column_list_, spec_.name, condition);
}

Table::AnyRow Table::row_from(Cells cells) const {
  AnyRow row = make_(nullptr);
  Columns filling(cells);
  visit_(row.get(), filling);
  return row;
}

KeyView Table::key_from(Cells cells) {
  if (cells.front().kind == Cell::Kind::integer) return cells.front().number;
  return cells.front().bytes;
}

std::vector<Cell> Table::cells_of(std::span<const KeyView> keys) const {
  std::vector<Cell> cells;
  cells.reserve(keys.size());
  for (const KeyView& key : keys) {
    Cell& cell = cells.emplace_back(key.number);
    cell.bytes = key.text;
    cell.kind = key_kind_;
  }
  return cells;
}

void Table::read(Connection& connection, std::span<const KeyView> keys, bool lock, const OnRow& on_row) const {
  const std::string_view locking = lock ? connection.dialect().locking : "";
  run_for_keys(
      connection, cells_of(keys),
      [&](std::string_view list) {
        return select_where(fmt::format("{} IN ({}){}", columns_.front().name, list, locking));
      },
      [&](std::string_view sql, Cells chunk) { connection.query(sql, chunk, on_row); });
}

void Table::remove(Connection& connection, std::span<const KeyView> keys) const {
  run_for_keys(
      connection, cells_of(keys),
      [&](std::string_view list) {
        return fmt::format("DELETE FROM {} WHERE {} IN ({})", spec_.name, columns_.front().name, list);
      },
      [&](std::string_view sql, Cells chunk) { connection.execute(sql, chunk); });
}

void Table::insert(Connection& connection, std::span<void* const> rows) const {
  if (rows.empty()) return;
  std::vector<Cell> cells;
  cells.reserve(rows.size() * columns_.size());
  std::deque<std::string> packed;
  Columns converting(cells, packed);
  for (void* row : rows) visit_(row, converting);
  insert_cells(connection, fmt::format("{} ({})", spec_.name, column_list_), columns_.size(), cells);
}

void Table::update(Connection& connection, std::span<const Change> changes) const {
  const std::size_t width = columns_.size();
  std::vector<Cell> cells;
  cells.reserve(changes.size() * width * 2);
  std::deque<std::string> packed;
  Columns converting(cells, packed);
  // Rows with the same changed columns share a statement.
  std::map<std::uint64_t, std::vector<Cells>> groups;
  for (const Change& change : changes) {
    visit_(change.before, converting);
    visit_(change.after, converting);
    const Cells before = Cells(cells).last(width * 2);
    const Cells after = Cells(cells).last(width);
    std::uint64_t changed = 0;
    for (std::size_t i = 0; i < width; ++i) {
      if (before[i] == after[i]) continue;
      if (!columns_[i].changes) throw std::logic_error(fmt::format("{}.{} is fixed", spec_.name, columns_[i].name));
      changed |= std::uint64_t{1} << i;
    }
    if (changed != 0) groups[changed].push_back(after);
  }
  for (const auto& [changed, rows] : groups) update_columns(connection, changed, rows);
}

void Table::update_columns(Connection& connection, std::uint64_t chosen, std::span<const Cells> rows) const {
  std::vector<std::size_t> indexes;
  std::vector<std::string_view> names;
  for (; chosen != 0; chosen &= chosen - 1) {
    names.push_back(columns_[indexes.emplace_back(std::countr_zero(chosen))].name);
  }
  std::string sql;
  std::size_t rows_in_sql = 0;
  std::vector<Cell> arguments;
  while (!rows.empty()) {
    std::size_t count = 0;
    for (std::size_t bytes = 0;
         count < std::min(connection.dialect().rows_per_update, rows.size()) && bytes < kStatementBytes; ++count) {
      for (const std::size_t index : indexes) bytes += rows[count][index].bytes.size();
    }
    if (count != std::exchange(rows_in_sql, count))
      sql = update_statement(spec_.name, columns_.front().name, names, count);
    arguments.clear();
    for (const std::size_t index : indexes) {
      for (const Cells row : rows.first(count)) {
        if (count > 1) arguments.push_back(row.front());
        arguments.push_back(row[index]);
      }
    }
    for (const Cells row : rows.first(count)) arguments.push_back(row.front());
    connection.execute(sql, arguments);
    rows = rows.subspan(count);
  }
}

}  // namespace orderonce::store
