#pragma once

#include <optional>
#include <vector>

#include "store/table.hpp"

namespace orderonce::store {

// Reads one moment of the database, and takes no lock. A condition is what follows WHERE.
class Reader {
 public:
  explicit Reader(Connection& connection) : connection_(connection) {}

  template <class Row>
  std::optional<Row> find(KeyView key) {
    std::optional<Row> found;
    Table::of<Row>().read(connection_, {&key, 1}, false, [&](Cells cells) { found = row_from<Row>(cells); });
    return found;
  }

  // Those that exist, in no particular order.
  template <class Row>
  std::vector<Row> find_all(std::span<const Key> keys) {
    std::vector<Row> rows;
    const std::vector<KeyView> views(keys.begin(), keys.end());
    Table::of<Row>().read(connection_, views, false, [&](Cells cells) { rows.push_back(row_from<Row>(cells)); });
    return rows;
  }

  template <class Row>
  std::vector<Row> select(std::string_view condition, Arguments arguments = {}) {
    std::vector<Row> rows;
    each<Row>(condition, arguments, [&](Row row) { rows.push_back(std::move(row)); });
    return rows;
  }

  // Streams the rows, so `take` may not read.
  template <class Row, class Take>
  void each(std::string_view condition, Arguments arguments, Take take) {
    query(Table::of<Row>().select_where(condition), arguments, [&](Cells cells) { take(row_from<Row>(cells)); });
  }

  void query(std::string_view sql, Arguments arguments, const OnRow& on_row) {
    connection_.query(sql, arguments, on_row);
  }

  // The first cell of the result, or zero.
  std::int64_t integer(std::string_view sql, Arguments arguments = {}) {
    std::int64_t number = 0;
    query(sql, arguments, [&](Cells cells) { number = cells.front().number; });
    return number;
  }

  Instant database_time() { return Instant(Millis(integer(connection_.dialect().clock))); }

 private:
  template <class Row>
  static Row row_from(Cells cells) {
    Row row;
    Columns filling(cells);
    row.columns(filling);
    return row;
  }

  Connection& connection_;
};

}  // namespace orderonce::store
