#include "store/schema.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/result.hpp"
#include "store/reader.hpp"

namespace orderonce::store {
namespace {

using Kind = DatabaseError::Kind;

std::string in_dialect(std::string_view statement, const Dialect& dialect) {
  const auto word = [&](const char* name, std::string_view sqlite, std::string_view mysql) {
    return std::pair(name, dialect.family == Dialect::Family::sqlite ? sqlite : mysql);
  };
  std::string sql(statement);
  for (const auto& [name, spelling] :
       {word("{int}", "INTEGER", "BIGINT"), word("{name}", "TEXT", "VARBINARY(128)"),
        word("{key}", "TEXT", "VARBINARY(512)"), word("{text}", "TEXT", "MEDIUMBLOB"),
        word("{digest}", "BLOB", "VARBINARY(32)"), word("{blob}", "BLOB", "LONGBLOB"),
        word("{table}", "", "ENGINE=InnoDB"), word("{keyed_table}", "WITHOUT ROWID", "ENGINE=InnoDB"),
        word("{partial}", "WHERE", "-- ")}) {
    for (auto at = sql.find(name); at != std::string::npos; at = sql.find(name)) {
      sql.replace(at, std::string_view(name).size(), spelling);
    }
  }
  return sql;
}

// Nodes that start together run the same steps, and the slower finds each one taken.
void take_step(Connection& connection, std::string_view statement) {
  constexpr int kRuns = 10;
  for (int run = 1;; ++run) {
    try {
      connection.query(in_dialect(statement, connection.dialect()), {}, [](Cells /*cells*/) {});
      return;
    } catch (const DatabaseError& error) {
      if (error.kind == Kind::already_exists) return;
      if ((error.kind != Kind::conflict && error.kind != Kind::locked) || run == kRuns) throw;
    }
  }
}

void refuse_newer(const std::vector<Schema>& schemas, const Versions& versions) {
  for (const auto& [feature, version] : versions) {
    const auto schema = std::ranges::find(schemas, feature, &Schema::feature);
    if (schema == schemas.end() || version > schema->migrations.size()) {
      throw Fatal(fmt::format("the database is from a newer release ({} is at version {}); upgrade orderonce", feature,
                              version));
    }
  }
}

void apply(Connection& connection, const Schema& schema, std::size_t version) {
  connection.begin_write();
  for (const std::string_view statement : schema.migrations[version - 1]) take_step(connection, statement);
  try {
    connection.execute("INSERT INTO orderonce_migrations (feature, version, applied_at) VALUES (?, ?, ?)",
                       Arguments{schema.feature, static_cast<std::int64_t>(version), now()});
    connection.commit();
  } catch (const DatabaseError& error) {
    if (error.kind != Kind::conflict) throw;
    connection.rollback();
  }
}

}  // namespace

const Schema& store_schema() {
  static const Schema schema{
      "store",
      {{
          "CREATE TABLE facts (name {name} PRIMARY KEY, value {text} NOT NULL) {keyed_table}",
          "CREATE TABLE leases (job {name} PRIMARY KEY, owner {int} NOT NULL, lapses_at {int} NOT NULL) {keyed_table}",
      }}};
  return schema;
}

std::vector<std::string> table_names(Connection& connection) {
  std::vector<std::string> tables;
  connection.query(connection.dialect().family == Dialect::Family::sqlite
                       ? "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite_%'"
                       : "SHOW TABLES",
                   {}, [&](Cells cells) { tables.emplace_back(cells.front().bytes); });
  return tables;
}

Versions stored_versions(Connection& connection, const std::vector<Schema>& schemas) {
  Versions versions;
  const auto tables = table_names(connection);
  if (!std::ranges::contains(tables, kMigrationsTable)) {
    // "Already exists" would otherwise make us write into a shop's own `orders`.
    if (tables.empty()) return versions;
    throw Fatal(fmt::format("the database holds another program's tables, such as {}; give orderonce an empty one",
                            tables.front()));
  }
  connection.query("SELECT feature, MAX(version) FROM orderonce_migrations GROUP BY feature", {}, [&](Cells cells) {
    versions[std::string(cells[0].bytes)] = static_cast<std::size_t>(cells[1].number);
  });
  connection.rollback();
  refuse_newer(schemas, versions);
  return versions;
}

std::vector<Schema> schemas_at(std::vector<Schema> schemas, const Versions& versions) {
  refuse_newer(schemas, versions);
  for (Schema& schema : schemas) {
    const auto stored = versions.find(schema.feature);
    schema.migrations.resize(stored == versions.end() ? 0 : stored->second);
  }
  return schemas;
}

void migrate(Connection& connection, const std::vector<Schema>& schemas) {
  Versions versions = stored_versions(connection, schemas);
  if (versions.empty()) {
    take_step(connection,
              "CREATE TABLE orderonce_migrations (feature {name} NOT NULL, version {int} NOT NULL, applied_at {int} "
              "NOT NULL, "
              "PRIMARY KEY (feature, version)) {keyed_table}");
  }
  for (const Schema& schema : schemas) {
    const std::size_t stored = versions[std::string(schema.feature)];
    for (std::size_t version = stored + 1; version <= schema.migrations.size(); ++version) {
      apply(connection, schema, version);
    }
  }
}

void require_current(Connection& connection, const std::vector<Schema>& schemas) {
  Versions versions = stored_versions(connection, schemas);
  if (versions.empty()) throw Fatal("the database is empty; check the settings, or start the server once");
  for (const Schema& schema : schemas) {
    if (versions[std::string(schema.feature)] < schema.migrations.size()) {
      throw Fatal("the database is from an older release; start the server once to upgrade it");
    }
  }
}

}  // namespace orderonce::store
