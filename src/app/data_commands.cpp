#include "app/data_commands.hpp"

#include <fmt/core.h>

#include "app/commands.hpp"
#include "app/data_folder.hpp"
#include "app/features.hpp"
#include "app/progress_bar.hpp"
#include "app/storage.hpp"
#include "shop/card_keys/routes.hpp"
#include "store/transfer.hpp"

namespace orderonce::app {

int audit_and_say(Config config) {
  const auto database = open_existing_database(config);
  const auto connection = database->connect(store::Purpose::maintenance);
  store::require_whole(*connection, all_schemas());
  store::require_current(*connection, all_schemas());
  std::vector<store::Check> checks = all_checks();
  read_stored_secrets(config);
  if (config.secrets.master_key) {
    checks.push_back(shop::sealed_keys_check(MasterKey(*config.secrets.master_key)));
  } else {
    fmt::print("Without secrets.master_key, the card keys are counted but not opened.\n");
  }
  const bool holds = store::run_audit(*connection, checks);
  fmt::print("{}\n", holds ? "All promises hold." : "Some promises are broken.");
  return holds ? 0 : 1;
}

int audit(const std::string& config_file) { return audit_and_say(load_config(config_file)); }

int migrate_data(const std::string& config_file) {
  const Config config = load_config(config_file);
  if (!config.mysql) throw Fatal("setting database is required: it names the empty MySQL database to move into");
  Config old = config;
  old.mysql.reset();
  const auto source = open_existing_database(old)->connect(store::Purpose::maintenance);
  store::require_whole(*source, all_schemas());
  store::require_current(*source, all_schemas());
  // An order taken during the copy would be left behind.
  const auto lock = lock_data_folder(old);
  const auto database = open_existing_database(config);
  const auto target = database->connect(store::Purpose::maintenance);

  ProgressBar bar("Copying");
  store::Filling filling(*target, all_schemas(), all_schemas());
  const std::int64_t rows = store::read_everything(
      *source, store::layout_of(all_schemas()), bar.progress(),
      [&](const auto& table, store::Cells cells) { filling.add(table.name, table.columns, cells); });
  filling.finish();
  fmt::print("Copied {} rows. {} is left as it was.\n", rows, database_file(old).string());
  fmt::print("Give every node the secrets that this shop has used, in its settings or in {}.\n",
             secrets_file(old).string());
  return audit_and_say(config);
}

}  // namespace orderonce::app
