#include "store/mariadb_bulk.hpp"

namespace orderonce::store {

bool takes_bulk_rows(MYSQL* connection) {
  constexpr unsigned kBitsOfPlainCapabilities = 32;
  unsigned long capabilities = 0;
  mariadb_get_infov(connection, MARIADB_CONNECTION_EXTENDED_SERVER_CAPABILITIES, &capabilities);
  return (capabilities & (MARIADB_CLIENT_STMT_BULK_OPERATIONS >> kBitsOfPlainCapabilities)) != 0;
}

std::optional<BulkRows> BulkRows::of(Cells cells, std::size_t width) {
  BulkRows rows;
  rows.count_ = static_cast<unsigned>(cells.size() / width);
  rows.columns_.resize(width);
  for (std::size_t at = 0; at < width; ++at) {
    Column& column = rows.columns_[at];
    column.indicators.assign(rows.count_, STMT_INDICATOR_NONE);
    for (std::size_t row = 0; row < rows.count_; ++row) {
      const Cell& cell = cells[(row * width) + at];
      if (cell.kind == Cell::Kind::null) {
        column.indicators[row] = STMT_INDICATOR_NULL;
      } else if (cell.kind == Cell::Kind::integer) {
        column.numbers.resize(rows.count_);
        column.numbers[row] = cell.number;
      } else {
        column.texts.resize(rows.count_, "");
        column.sizes.resize(rows.count_);
        if (!cell.bytes.empty()) column.texts[row] = cell.bytes.begin();
        column.sizes[row] = cell.bytes.size();
      }
    }
    if (!column.numbers.empty() && !column.texts.empty()) return std::nullopt;
    if (column.texts.empty()) column.numbers.resize(rows.count_);
  }
  return rows;
}

bool BulkRows::execute(MYSQL_STMT* statement) {
  std::vector<MYSQL_BIND> bindings;
  bindings.reserve(columns_.size());
  for (Column& column : columns_) {
    MYSQL_BIND& binding = bindings.emplace_back();
    const bool is_text = !column.texts.empty();
    binding.buffer_type = is_text ? MYSQL_TYPE_BLOB : MYSQL_TYPE_LONGLONG;
    binding.buffer = is_text ? static_cast<void*>(column.texts.data()) : column.numbers.data();
    binding.length = is_text ? column.sizes.data() : nullptr;
    binding.u.indicator = column.indicators.data();
  }
  return mysql_stmt_attr_set(statement, STMT_ATTR_ARRAY_SIZE, &count_) == 0 &&
         mysql_stmt_bind_param(statement, bindings.data()) == 0 && mysql_stmt_execute(statement) == 0;
}

}  // namespace orderonce::store
