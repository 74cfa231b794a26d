#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "store/database.hpp"

namespace orderonce::store {

// The tables of one feature, as the migrations that lead to them; its version is their number. A released migration
// is never edited. MySQL cannot undo DDL, so each statement must be harmless when it is run a second time; "already
// exists" is not an error.
//
// Statements name their types so that both databases compare text as bytes:
//   {int}  {name} (128 bytes)  {key} (512 bytes)  {text}  {digest} (32 bytes)  {blob}
// A table ends in {table}, or in {keyed_table} if its primary key is no integer. An index may end in
// "{partial} condition", which only SQLite applies.
struct Schema {
  using Migration = std::vector<std::string_view>;

  std::string_view feature;
  std::vector<Migration> migrations;
};

// The store's own tables.
const Schema& store_schema();

inline constexpr std::string_view kMigrationsTable = "orderonce_migrations";
using Versions = std::map<std::string, std::size_t, std::less<>>;  // by feature

// Throws `Fatal` for a database from a newer release, or another program's.
Versions stored_versions(Connection& connection, const std::vector<Schema>& schemas);
// The schemas as they were at those versions. Throws `Fatal` for newer ones.
std::vector<Schema> schemas_at(std::vector<Schema> schemas, const Versions& versions);

// Brings the database up to date. Nodes may do so together, and one may die halfway. Throws `Fatal`, with nothing
// changed, for a database from a newer release.
void migrate(Connection& connection, const std::vector<Schema>& schemas);
// Throws `Fatal` unless the database is up to date.
void require_current(Connection& connection, const std::vector<Schema>& schemas);

// The names of all tables, ours or not.
std::vector<std::string> table_names(Connection& connection);

}  // namespace orderonce::store
