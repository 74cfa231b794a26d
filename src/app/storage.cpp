#include "app/storage.hpp"

#include <fmt/core.h>

#include "app/data_folder.hpp"
#include "app/features.hpp"
#include "core/encoding.hpp"
#include "store/clock.hpp"
#include "store/facts.hpp"
#include "store/sqlite.hpp"
#include "store/transfer.hpp"

namespace orderonce::app {
namespace {

constexpr std::size_t kWorkerThreads = 2;
constexpr std::size_t kWorkerQueue = 1000;

std::unique_ptr<store::Database> open_database(const Config& config, bool is_server) {
  if (config.stand_ins.database) return config.stand_ins.database();
  return is_server && !config.mysql ? store::open_sqlite(database_file(config)) : open_existing_database(config);
}

std::unique_ptr<store::Database> prepare_database(Config& config, Storage::User user) {
  const bool is_server = user == Storage::User::server;
  // Also on MySQL, so that a shop that has moved there keeps its secrets.
  read_stored_secrets(config);
  // First, so that a database which is refused leaves its folder as it was.
  if (config.mysql || std::filesystem::exists(database_file(config))) {
    store::require_whole(*open_database(config, is_server)->connect(store::Purpose::maintenance), all_schemas());
  }
  if (is_server && !config.mysql) make_missing_secrets(config);
  required_secret(config.secrets.master_key, "master_key");

  auto database = open_database(config, is_server);
  const auto connection = database->connect(store::Purpose::maintenance);
  if (is_server) store::migrate(*connection, all_schemas());
  store::require_current(*connection, all_schemas());
  if (store::Reader reader(*connection); database->dialect().is_shared()) store::follow_database_clock(reader);
  return database;
}

}  // namespace

std::string master_key_proof(const MasterKey& master) { return to_hex(master.mac("master key proof").digest("")); }

std::unique_ptr<store::Database> open_existing_database(const Config& config) {
  if (config.mysql) return store::open_mysql(*config.mysql);
  if (!std::filesystem::exists(database_file(config))) {
    throw Fatal(fmt::format("there is no database at {}; check --config and data_dir, or start the server once",
                            database_file(config).string()));
  }
  return store::open_sqlite(database_file(config));
}

Storage::Storage(Config& config, User user)
    : folder_lock_(user == User::server && !config.mysql ? lock_data_folder(config) : nullptr),
      database_(prepare_database(config, user)),
      master(required_secret(config.secrets.master_key, "master_key")),
      loops(user == User::server ? config.threads : 1),
      workers(kWorkerThreads, kWorkerQueue),
      store(*database_, config.queue) {
  const std::string proof = master_key_proof(master);
  shop_id = run(store.write([&](store::Batch& batch) -> Result<std::string> {
    std::string id = store::establish_fact(batch, "shop_id", to_hex(random_bytes(6)));
    if (store::is_mark_of_filling(id)) return fail(Code::wrong_state, "a restore has just begun on this database");
    if (store::establish_fact(batch, std::string(kProofFact), proof) != proof) {
      return fail(Code::wrong_state, std::string(kWrongMasterKey));
    }
    return id;
  }));
}

}  // namespace orderonce::app
