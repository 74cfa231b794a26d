#pragma once

#include <mysql.h>

#include <vector>

#include "store/database.hpp"

namespace orderonce::store {

// Whether the server takes many rows for one prepared statement. MariaDB does, and MySQL does not.
bool takes_bulk_rows(MYSQL* connection);

// Rows as MariaDB's bulk call takes them: an array for each column. It only points at the cells' bytes.
class BulkRows {
 public:
  // Nothing if a column holds both numbers and texts.
  static std::optional<BulkRows> of(Cells cells, std::size_t width);

  // False leaves the cause in the statement.
  bool execute(MYSQL_STMT* statement);

 private:
  struct Column {
    std::vector<std::int64_t> numbers;
    std::vector<const char*> texts;
    std::vector<unsigned long> sizes;
    std::vector<char> indicators;
  };

  unsigned count_ = 0;
  std::vector<Column> columns_;
};

}  // namespace orderonce::store
