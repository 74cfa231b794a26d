#include <fmt/core.h>

#include "app/commands.hpp"
#include "app/data_folder.hpp"
#include "app/features.hpp"
#include "app/progress_bar.hpp"
#include "app/storage.hpp"
#include "shop/card_keys/routes.hpp"
#include "store/transfer.hpp"

namespace orderonce::app {
namespace {

int audit_and_say(store::Connection& connection, Config config) {
  store::require_current(connection, all_schemas());
  store::require_whole(connection);
  std::vector<store::Check> checks = all_checks();
  read_stored_secrets(config);
  if (config.secrets.master_key) {
    checks.push_back(shop::sealed_keys_check(MasterKey(*config.secrets.master_key)));
  } else {
    fmt::print("Without secrets.master_key, the card keys are counted but not opened.\n");
  }
  const bool holds = store::run_audit(connection, checks);
  fmt::print("{}\n", holds ? "All promises hold." : "Some promises are broken.");
  return holds ? 0 : 1;
}

}  // namespace

int audit(const std::string& config_file) {
  const Config config = load_config(config_file);
  return audit_and_say(*open_existing_database(config)->connect(store::Purpose::maintenance), config);
}

int migrate_data(const std::string& config_file) {
  const Config config = load_config(config_file);
  if (!config.mysql) throw Fatal("setting database is required: it names the empty MySQL database to move into");
  Config old = config;
  old.mysql.reset();
  const auto source = open_existing_database(old);
  // An order taken during the copy would be left behind.
  const auto lock = lock_data_folder(old);
  const auto target = open_existing_database(config)->connect(store::Purpose::maintenance);

  ProgressBar bar("Copying");
  const std::int64_t rows = store::transfer(*source->connect(store::Purpose::maintenance), *target, all_schemas(),
                                            [&](std::int64_t done, std::int64_t total) { bar.show(done, total); });
  fmt::print("Copied {} rows. {} is left as it was.\n", rows, database_file(old).string());
  fmt::print("Give every node the secrets that this shop has used, in its settings or in {}.\n",
             secrets_file(old).string());
  return audit_and_say(*target, config);
}

}  // namespace orderonce::app
