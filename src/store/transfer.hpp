#pragma once

#include <functional>
#include <map>

#include "store/schema.hpp"

// Copies of a whole database, from either kind into either kind. All of these throw `Fatal`.
namespace orderonce::store {

using Progress = std::function<void(std::int64_t done, std::int64_t total)>;

struct TableLayout {
  std::string name;
  std::string columns;        // as listed in SQL
  std::vector<bool> is_blob;  // for each column: MySQL does not tell bytes from text, and SQLite must be told
};

// The tables that these migrations lead to.
std::vector<TableLayout> layout_of(const std::vector<Schema>& schemas);

// Hands over every row of those tables as of one moment, a few megabytes at most at a time. Takes no lock.
using TakeRows = std::function<void(const TableLayout& table, Cells rows)>;
std::int64_t read_everything(Connection& source, const std::vector<TableLayout>& tables, const Progress& progress,
                             const TakeRows& take);

// Fills a database that is empty, or holds a copy that broke off. No server starts on it until `finish`.
class Filling {
 public:
  // The rows are laid out by `stored`, which may be older than `current`. Changes nothing if the target holds data.
  Filling(Connection& target, const std::vector<Schema>& stored, std::vector<Schema> current);

  void add(std::string_view table, std::string_view columns, Cells rows);
  // Brings the copy up to date, and opens it to servers.
  void finish();

 private:
  void clear();
  void mark();

  Connection& target_;
  std::vector<Schema> current_;
  std::vector<TableLayout> tables_;
  std::string mark_;
  std::map<std::string, std::int64_t> added_;
};

// Whether the stored id of a shop is no id, but the mark that a `Filling` puts in its place.
bool is_mark_of_filling(std::string_view shop_id);
// Throws for a database that holds only part of a copy, or is from a newer release. Changes nothing.
void require_whole(Connection& connection, const std::vector<Schema>& schemas);

}  // namespace orderonce::store
