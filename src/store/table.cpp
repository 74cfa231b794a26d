#include "store/table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <utility>

namespace orderonce::store {
namespace {

constexpr std::size_t kStatementBytes = 1 << 20;

// SQLite compiles and keeps each distinct statement, so there the sizes are held to powers of two.
std::size_t chunk_size(const Dialect& dialect, std::size_t wanted) {
  return dialect.family == Dialect::Family::sqlite ? std::bit_floor(wanted) : wanted;
}

void each_chunk(const Dialect& dialect, Cells keys, const std::function<void(Cells)>& take) {
  while (!keys.empty()) {
    const std::size_t size = chunk_size(dialect, std::min(keys.size(), dialect.rows_per_read));
    take(keys.first(size));
    keys = keys.subspan(size);
  }
}

}  // namespace

std::string placeholders(std::size_t count) {
  std::string text((count * 2) - 1, ',');
  for (std::size_t at = 0; at < text.size(); at += 2) text[at] = '?';
  return text;
}

void insert_cells(Connection& connection, std::string_view target, std::size_t width, Cells cells,
                  std::size_t most_rows, std::string_view ending) {
  const std::string row = '(' + placeholders(width) + ')';
  std::string sql;
  std::size_t rows_in_sql = 0;
  while (!cells.empty()) {
    std::size_t rows = 0;
    for (std::size_t bytes = 0; rows < std::min(most_rows, cells.size() / width) && bytes < kStatementBytes; ++rows) {
      for (const Cell& cell : cells.subspan(rows * width, width)) bytes += cell.bytes.size();
    }
    rows = chunk_size(connection.dialect(), rows);
    if (rows != std::exchange(rows_in_sql, rows)) {
      sql = fmt::format("{} {} VALUES {}", connection.dialect().insert_into, target, row);
      for (std::size_t i = 1; i < rows; ++i) sql.append(",").append(row);
      sql += ending;
    }
    connection.execute(sql, cells.first(rows * width));
    cells = cells.subspan(rows * width);
  }
}

Table::Table(TableSpec spec, Make make, Visit visit) : spec_(spec), make_(make), visit_(visit) {
  const AnyRow sample = make_();
  Columns describing(columns_);
  visit_(sample.get(), describing);
  for (const auto& column : columns_) column_list_.append(column_list_.empty() ? "" : ", ").append(column.name);

  std::vector<Cell> cells;
  std::deque<std::string> packed;
  Columns converting(cells, packed);
  visit_(sample.get(), converting);
  key_is_blob_ = cells.front().kind == Cell::Kind::blob;
}

bool Table::has_changing_columns() const { return std::ranges::any_of(columns_, &Columns::Description::changes); }

std::string Table::select_where(std::string_view condition) const {
  return fmt::format("SELECT {} FROM {} WHERE {}", column_list_, spec_.name, condition);
}

Table::AnyRow Table::row_from(Cells cells) const {
  AnyRow row = make_();
  Columns filling(cells);
  visit_(row.get(), filling);
  return row;
}

Key Table::key_from(Cells cells) {
  if (cells.front().kind == Cell::Kind::integer) return cells.front().number;
  return std::string(cells.front().bytes);
}

std::vector<Cell> Table::cells_of(std::span<const Key> keys) const {
  std::vector<Cell> cells;
  cells.reserve(keys.size());
  for (const Key& key : keys) {
    cells.push_back(std::visit([](const auto& value) { return Cell(value); }, key));
    if (key_is_blob_) cells.back().kind = Cell::Kind::blob;
  }
  return cells;
}

void Table::read(Connection& connection, std::span<const Key> keys, bool lock, const OnRow& on_row) const {
  const Dialect& dialect = connection.dialect();
  each_chunk(dialect, cells_of(keys), [&](Cells chunk) {
    const std::string condition =
        fmt::format("{} IN ({}){}", columns_.front().name, placeholders(chunk.size()), lock ? dialect.locking : "");
    connection.query(select_where(condition), chunk, on_row);
  });
}

void Table::remove(Connection& connection, std::span<const Key> keys) const {
  each_chunk(connection.dialect(), cells_of(keys), [&](Cells chunk) {
    connection.execute(
        fmt::format("DELETE FROM {} WHERE {} IN ({})", spec_.name, columns_.front().name, placeholders(chunk.size())),
        chunk);
  });
}

void Table::insert(Connection& connection, std::span<void* const> rows) const {
  if (!rows.empty()) write(connection, rows, connection.dialect().rows_per_insert, "");
}

// As an insert that meets each row, because that is the one way to update many rows in one statement.
void Table::update(Connection& connection, std::span<void* const> rows) const {
  if (rows.empty()) return;
  const Dialect& dialect = connection.dialect();
  std::string ending = fmt::format(fmt::runtime(dialect.on_present), columns_.front().name);
  for (const auto& column : columns_) {
    if (column.changes) ending += fmt::format(fmt::runtime(dialect.assignment), column.name) + ',';
  }
  ending.pop_back();
  write(connection, rows, dialect.rows_per_update, ending);
}

void Table::write(Connection& connection, std::span<void* const> rows, std::size_t most,
                  std::string_view ending) const {
  std::vector<Cell> cells;
  cells.reserve(rows.size() * columns_.size());
  std::deque<std::string> packed;
  Columns converting(cells, packed);
  for (void* row : rows) visit_(row, converting);
  insert_cells(connection, fmt::format("{} ({})", spec_.name, column_list_), columns_.size(), cells, most, ending);
}

}  // namespace orderonce::store
