#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include "app/backup_file.hpp"
#include "app/commands.hpp"
#include "app/data_commands.hpp"
#include "app/data_folder.hpp"
#include "app/features.hpp"
#include "app/progress_bar.hpp"
#include "app/storage.hpp"
#include "store/facts.hpp"
#include "store/reader.hpp"
#include "store/sqlite.hpp"

namespace orderonce::app {
namespace {

// The master key wherever it is set, and the folder's other secrets. The rest are in the settings, which are not ours.
std::string secrets_to_keep(Config config, std::string_view proof) {
  read_stored_secrets(config);
  if (!config.secrets.master_key) {
    throw Fatal(
        "setting secrets.master_key is missing, and the data cannot be read without it; set it, or pass "
        "--without-secrets");
  }
  if (master_key_proof(MasterKey(*config.secrets.master_key)) != proof) throw Fatal(std::string(kWrongMasterKey));
  Secrets kept = folder_secrets(config);
  kept.master_key = config.secrets.master_key;
  std::string lines = lines_for_missing(kept, Secrets());
  // A key with a line break, or both kinds of quote, would not come back as it is.
  const std::string unfit = "setting secrets.master_key does not fit in secrets.env, so pass --without-secrets";
  if (parse_secrets(lines, unfit).master_key != kept.master_key) throw Fatal(unfit);
  return lines;
}

BackupHeading heading_for(store::Connection& source, const Config& config, const BackupOptions& options) {
  BackupHeading heading{
      .release = ORDERONCE_VERSION, .made_at = now(), .versions = store::stored_versions(source, all_schemas())};
  store::require_whole(source, all_schemas());
  const auto proof =
      heading.versions.empty() ? std::nullopt : store::Reader(source).find<store::Fact>(std::string(kProofFact));
  source.rollback();
  if (!proof) throw Fatal("the database is empty; check the settings");
  heading.master_key_proof = proof->value;
  if (!options.leaves_out_secrets) heading.secrets = secrets_to_keep(config, proof->value);
  return heading;
}

void name_tables_left_out(store::Connection& source, const std::vector<store::TableLayout>& ours) {
  for (const std::string& table : store::table_names(source)) {
    if (table == store::kMigrationsTable || std::ranges::contains(ours, table, &store::TableLayout::name)) continue;
    fmt::print(stderr, "The table {} is not orderonce's, and is left out.\n", table);
  }
}

// The lines to add to the folder's secrets. Those that are set already win, since they may have been rotated since.
std::string secrets_to_restore(const BackupHeading& heading, Config config) {
  read_stored_secrets(config);
  const Secrets saved = parse_secrets(heading.secrets, "the backup");
  const std::optional<std::string> master_key =
      config.secrets.master_key ? config.secrets.master_key : saved.master_key;
  if (!master_key) throw Fatal("the backup was made without secrets; set secrets.master_key to the shop's own");
  if (master_key_proof(MasterKey(*master_key)) != heading.master_key_proof) {
    throw Fatal(
        fmt::format("the master key in the settings or in {} is not the backup's; take it out, or name a new "
                    "data_dir",
                    secrets_file(config).string()));
  }
  return lines_for_missing(saved, config.secrets);
}

std::unique_ptr<FileLock> take_folder(const Config& config) {
  if (struct stat folder{}; stat(config.data_dir.c_str(), &folder) == 0 && geteuid() == 0 && folder.st_uid != 0) {
    throw Fatal(fmt::format("{} is another user's, who could not read what root writes; run this as that user",
                            config.data_dir.string()));
  }
  const std::string log = database_file(config).string() + "-wal";
  if (!std::filesystem::exists(database_file(config)) && std::filesystem::exists(log)) {
    throw Fatal(fmt::format("{} holds an earlier database's last orders; move it to where that file went", log));
  }
  return lock_data_folder(config, "restore into a new one, with --data-dir");
}

void fill(const Config& config, BackupReader& file) {
  const std::vector<store::Schema> stored = store::schemas_at(all_schemas(), file.heading().versions);
  const std::string secrets = secrets_to_restore(file.heading(), config);
  const auto lock = config.mysql && secrets.empty() ? nullptr : take_folder(config);
  const auto database = config.mysql ? store::open_mysql(*config.mysql) : store::open_sqlite(database_file(config));
  const auto target = database->connect(store::Purpose::maintenance);
  store::Filling filling(*target, stored, all_schemas());
  if (!secrets.empty()) {
    store_secrets(config, secrets);
    fmt::print("Wrote the backup's secrets to {}. Rotate again any that you have rotated since.\n",
               secrets_file(config).string());
  }
  ProgressBar bar("Restoring");
  const std::int64_t rows = file.read_rows(
      bar.progress(), [&](auto table, auto columns, store::Cells cells) { filling.add(table, columns, cells); });
  filling.finish();
  fmt::print("Restored {} rows, as of {}. Later requests count as new, and card keys sold later are in stock again.\n",
             rows, format_time(file.heading().made_at));
}

}  // namespace

int backup(const std::string& config_file, const BackupOptions& options) {
  const bool is_piped = options.file == "-";
  if (is_piped && isatty(STDOUT_FILENO) != 0) throw Fatal("a backup is not for a terminal; name a file, or pipe it");
  const Config config = load_config(config_file);
  const auto database = open_existing_database(config);
  const auto source = database->connect(store::Purpose::maintenance);
  const BackupHeading heading = heading_for(*source, config, options);
  // The database's own version, so that one can be saved before this release upgrades it.
  const auto tables = store::layout_of(store::schemas_at(all_schemas(), heading.versions));

  std::optional<Draft> draft;
  if (!is_piped) draft.emplace(options.file, Draft::IfPresent::refuse);
  BackupWriter file(draft ? draft->descriptor() : STDOUT_FILENO, options.file, heading);
  ProgressBar bar("Saving");
  const std::int64_t rows = store::read_everything(
      *source, tables, bar.progress(), [&](const auto& table, store::Cells cells) { file.add(table, cells); });
  if (store::stored_versions(*source, all_schemas()) != heading.versions) {
    throw Fatal("the database was upgraded during the backup; run it again");
  }
  name_tables_left_out(*source, tables);
  file.finish();
  if (draft) draft->finish();
  fmt::print(is_piped ? stderr : stdout, "Saved {} rows, as of {}. {}\n", rows, format_time(heading.made_at),
             options.leaves_out_secrets ? "A restore needs the master key, which is not in it."
                                        : "It holds the master key, and so opens every card key: keep it secret.");
  return 0;
}

int restore(const std::string& config_file, const BackupOptions& options) {
  std::optional<Config> config;
  if (!options.only_checks) config = load_config(config_file);
  if (config && !options.data_dir.empty()) config->data_dir = options.data_dir;

  // It is read twice, so that a fault at its very end is found before anything is changed.
  const File input = open_seekable(options.file);
  BackupReader checked(fileno(input.get()), options.file);
  store::schemas_at(all_schemas(), checked.heading().versions);
  ProgressBar bar("Checking");
  const std::int64_t rows = checked.read_rows(bar.progress(), [](auto&&... /*rows*/) {});
  if (!config) {
    fmt::print("The backup is whole: {} rows, as of {}, from orderonce {}, {} secrets.\n", rows,
               format_time(checked.heading().made_at), checked.heading().release,
               checked.heading().secrets.empty() ? "without" : "with");
    return 0;
  }
  BackupReader file(fileno(input.get()), options.file);
  fill(*config, file);
  return audit_and_say(*config);
}

}  // namespace orderonce::app
