#include "store/transfer.hpp"

#include <fmt/core.h>

#include <map>

#include "core/result.hpp"
#include "store/reader.hpp"

namespace orderonce::store {
namespace {

constexpr std::string_view kUnfinished = "name = 'unfinished_transfer'";
constexpr std::int64_t kRowsPerCommit = 2000;
constexpr std::size_t kBytesPerCommit = 8 << 20;

std::int64_t count_rows(Connection& connection, std::string_view table) {
  return Reader(connection).integer(fmt::format("SELECT COUNT(*) FROM {}", table));
}

bool is_unfinished(Connection& connection) {
  return count_rows(connection, fmt::format("facts WHERE {}", kUnfinished)) > 0;
}

void empty_target(Connection& target, const std::vector<std::string>& tables) {
  if (!is_unfinished(target)) {
    for (const std::string& table : tables) {
      if (count_rows(target, table) > 0) {
        throw Fatal(fmt::format("the MySQL database is not empty ({} has rows); create a new one for the move", table));
      }
    }
    target.execute("INSERT INTO facts (name, value) VALUES ('unfinished_transfer', '')", {});
  }
  for (const std::string& table : tables) {
    target.execute(table == "facts" ? fmt::format("DELETE FROM facts WHERE NOT {}", kUnfinished)
                                    : fmt::format("TRUNCATE TABLE {}", table),
                   {});
  }
  target.commit();
}

void copy_table(Connection& source, Connection& target, const std::string& table,
                const std::function<void(std::int64_t)>& copied) {
  std::string columns;
  std::size_t width = 0;
  source.query("SELECT name FROM pragma_table_info(?)", Arguments{table},
               [&](Cells cells) { columns.append(width++ == 0 ? "" : ", ").append(cells.front().bytes); });

  std::vector<Cell> pending;
  std::deque<std::string> kept;
  std::int64_t rows = 0;
  std::size_t bytes = 0;
  const auto commit = [&] {
    insert_cells(target, fmt::format("{} ({})", table, columns), width, pending);
    target.commit();
    copied(std::exchange(rows, 0));
    pending.clear();
    kept.clear();
    bytes = 0;
  };
  source.query(fmt::format("SELECT {} FROM {}", columns, table), {}, [&](Cells cells) {
    for (const Cell& cell : cells) {
      pending.emplace_back(cell).bytes = kept.emplace_back(cell.bytes);
      bytes += cell.bytes.size();
    }
    if (++rows == kRowsPerCommit || bytes > kBytesPerCommit) commit();
  });
  commit();
}

}  // namespace

std::int64_t transfer(Connection& source, Connection& target, const std::vector<Schema>& schemas,
                      const Progress& progress) {
  require_current(source, schemas);
  migrate(target, schemas);
  std::vector<std::string> tables = table_names(source);
  std::erase(tables, "orderonce_migrations");
  empty_target(target, tables);

  source.begin_snapshot();
  std::int64_t total = 0;
  for (const std::string& table : tables) total += count_rows(source, table);
  std::int64_t done = 0;
  for (const std::string& table : tables) {
    copy_table(source, target, table, [&](std::int64_t rows) { progress(done += rows, total); });
  }

  target.execute(fmt::format("DELETE FROM facts WHERE {}", kUnfinished), {});
  for (const std::string& table : tables) {
    if (count_rows(source, table) != count_rows(target, table)) {
      throw Fatal(fmt::format("the copy of {} has another number of rows; is something else writing there?", table));
    }
  }
  target.commit();
  source.rollback();
  return done;
}

void require_whole(Connection& connection) {
  const bool is_partial = is_unfinished(connection);
  connection.rollback();
  if (is_partial) throw Fatal("the database holds only part of a shop; run orderonce migrate-data again");
}

}  // namespace orderonce::store
