#include <CLI/CLI.hpp>
#include <fmt/core.h>
#include <sys/stat.h>

#include <csignal>

#include "app/commands.hpp"

namespace orderonce::app {
namespace {

constexpr int kFailed = 1;
constexpr int kMisused = 2;

class CommandLine {
 public:
  CommandLine() {
    program_.set_version_flag("--version", "orderonce " ORDERONCE_VERSION);
    program_.require_subcommand(1);
    program_.failure_message(CLI::FailureMessage::help);
    add_demo();
    add(program_, "serve", "Run the order service", [this] { return serve(config_file_); });
    add_gateway();
    add(program_, "audit", "Check the promises against the stored data", [this] { return audit(config_file_); });
    add_keys();
    add_reconcile();
    add_backup_and_restore();
    add(program_, "migrate-data", "Move a shop from SQLite into an empty MySQL database",
        [this] { return migrate_data(config_file_); });
  }

  int run(int argc, char** argv) {
    try {
      program_.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      return program_.exit(error) == 0 ? 0 : kMisused;
    }
    return chosen_();
  }

 private:
  // A command that reads the settings.
  CLI::App& add(CLI::App& parent, const std::string& name, const std::string& description,
                std::function<int()> action) {
    CLI::App& command = *parent.add_subcommand(name, description);
    command.add_option("-c,--config", config_file_, "The settings (default: ./orderonce.toml, if there is one)")
        ->type_name("FILE");
    command.callback([this, action = std::move(action)] { chosen_ = action; });
    return command;
  }

  void add_demo() {
    CLI::App& command = *program_.add_subcommand("demo", "Run a sample shop with a practice cashier, on loopback");
    command.add_option("--data-dir", demo_.data_dir, "Its own data folder")->capture_default_str();
    command.add_option("--port", demo_.port, "For buyers and the merchant")->capture_default_str();
    command.add_option("--admin-port", demo_.admin_port, "For operators")->capture_default_str();
    command.callback([this] { chosen_ = [this] { return demo(demo_); }; });
  }

  void add_gateway() {
    CLI::App& command = add(program_, "gateway", "Guard the writes of an existing backend",
                            [this] { return gateway(config_file_, gateway_); });
    command.add_option("--upstream", gateway_.upstream, "The backend, such as http://127.0.0.1:9000")->type_name("URL");
    command.add_option("--caller", gateway_.caller, "Who is calling: jwt:CLAIM, header:NAME, cookie:NAME or none")
        ->type_name("SOURCE");
  }

  void add_keys() {
    CLI::App& keys = *program_.add_subcommand("keys", "Import, export and withdraw card keys")->require_subcommand(1);
    const auto add_with_file = [&](const std::string& name, const std::string& description, auto* action) -> CLI::App& {
      CLI::App& command = add(keys, name, description, [this, action] { return action(config_file_, keys_); });
      command.add_option("sku", keys_.sku, "The product")->required();
      command.add_option("file", keys_.file, "The file, or - for a pipe")->required();
      command.add_option("--format", keys_.format, "Default: csv for .csv and .tsv, else text. A workbook needs none")
          ->check(CLI::IsMember({"text", "csv"}));
      return command;
    };
    CLI::App& import = add_with_file("import", "Add a file's keys to a product, all or none", import_keys);
    import.add_flag("--dry-run", keys_.is_dry_run, "Report what would happen, and change nothing");
    import.add_option("--charset", keys_.reading.charset, "Of a file with no Unicode signature, such as GBK")
        ->capture_default_str();
    import.add_option("--column", keys_.reading.columns, "Header names or numbers, such as 2 or 卡号,密码");
    import.add_option("--sheet", keys_.reading.sheet,
                      "A workbook's sheet, by name or number. Default: the first visible");
    import.add_option("--first-line", keys_.reading.first_line, "Where the keys begin")->check(CLI::PositiveNumber);
    add_with_file("export", "Write a product's keys to a file", export_keys)
        .add_option("--state", keys_.state, "Which keys")
        ->check(CLI::IsMember({"unsold", "sold"}))
        ->capture_default_str();
    add(keys, "withdraw", "Delete the unsold keys of one import", [this] { return withdraw_keys(config_file_, keys_); })
        .add_option("batch_id", keys_.batch_id, "As the import printed it")
        ->required();
  }

  void add_reconcile() {
    CLI::App& command = add(program_, "reconcile", "Compare a channel's daily bills with the payments and refunds",
                            [this] { return reconcile(config_file_, reconcile_); });
    command.add_option("channel", reconcile_.channel, "Whose bills they are")
        ->required()
        ->check(CLI::IsMember({"wechat", "alipay"}));
    command.add_option("bills", reconcile_.files, "As downloaded (gzip, ZIP or CSV), or - for a pipe")->required();
    command.add_option("--date", reconcile_.date, "The day of a bill that has no rows")->type_name("YYYY-MM-DD");
    command.add_option("--charset", reconcile_.charset, "Of a bill that was saved again (default: the channel's)");
  }

  void add_backup_and_restore() {
    CLI::App& saving = add(program_, "backup", "Save the data and its secrets to one file, also while serving",
                           [this] { return backup(config_file_, backup_); });
    saving.add_option("file", backup_.file, "A new file, or - for a pipe")->required();
    saving.add_flag("--without-secrets", backup_.leaves_out_secrets, "Leave out the master key: you keep it elsewhere");
    CLI::App& restoring = add(program_, "restore", "Fill an empty data folder or MySQL database from a backup",
                              [this] { return restore(config_file_, backup_); });
    restoring.add_option("file", backup_.file, "The backup, or - for a pipe")->required();
    restoring.add_option("--data-dir", backup_.data_dir, "In place of the setting data_dir")->type_name("FOLDER");
    restoring.add_flag("--check", backup_.only_checks, "Only check that the file is whole");
  }

  CLI::App program_{"One purchase gives one order, one payment and one delivery.", "orderonce"};
  std::function<int()> chosen_;
  std::string config_file_;
  BackupOptions backup_;
  DemoOptions demo_;
  GatewayOptions gateway_;
  KeysOptions keys_;
  ReconcileOptions reconcile_;
};

}  // namespace

int run_command_line(int argc, char** argv) {
  // All that we write is for this user alone: orders, secrets and card keys.
  umask(S_IRWXG | S_IRWXO);
  // A database or log reader that goes away is an error to handle, not a reason to die.
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  try {
    const int code = CommandLine().run(argc, argv);
    if (std::fflush(stdout) != 0) throw Fatal("cannot write to standard output");
    return code;
  } catch (const std::exception& error) {
    fmt::print(stderr, "orderonce: {}\n", error.what());
    return kFailed;
  }
}

}  // namespace orderonce::app
