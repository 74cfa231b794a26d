#include <fmt/core.h>

#include "app/commands.hpp"
#include "app/data_folder.hpp"
#include "app/features.hpp"
#include "app/progress_bar.hpp"
#include "app/storage.hpp"
#include "store/transfer.hpp"

namespace orderonce::app {
namespace {

int audit_and_say(store::Connection& connection) {
  store::require_current(connection, all_schemas());
  store::require_whole(connection);
  const bool holds = store::run_audit(connection, all_checks());
  fmt::print("{}\n", holds ? "All promises hold." : "Some promises are broken.");
  return holds ? 0 : 1;
}

}  // namespace

int audit(const std::string& config_file) {
  return audit_and_say(*open_existing_database(load_config(config_file))->connect(store::Purpose::maintenance));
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
  return audit_and_say(*target);
}

}  // namespace orderonce::app
