#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "shop/card_keys/key_table.hpp"

// Each returns the exit code, or throws `Fatal`.
namespace orderonce::app {

int serve(const std::string& config_file);
int audit(const std::string& config_file);
int migrate_data(const std::string& config_file);

// What the command line sets wins over the settings.
struct GatewayOptions {
  std::string upstream;
  std::string caller;
};
int gateway(const std::string& config_file, const GatewayOptions& options);

struct BackupOptions {
  std::string file;      // or - for a pipe
  std::string data_dir;  // empty: the setting
  bool leaves_out_secrets = false;
  bool only_checks = false;
};
int backup(const std::string& config_file, const BackupOptions& options);
int restore(const std::string& config_file, const BackupOptions& options);

struct DemoOptions {
  std::string data_dir = "demo-data";
  std::uint16_t port = 8080;
  std::uint16_t admin_port = 8081;
};
int demo(const DemoOptions& options);

struct KeysOptions {
  std::string sku;
  std::string file;
  std::string format;  // empty: by the file's name
  std::string state = "unsold";
  std::string batch_id;
  shop::KeyFileOptions reading;
  bool is_dry_run = false;
};
int import_keys(const std::string& config_file, const KeysOptions& options);
int export_keys(const std::string& config_file, const KeysOptions& options);
int withdraw_keys(const std::string& config_file, const KeysOptions& options);

struct ReconcileOptions {
  std::string channel;
  std::vector<std::string> files;
  std::string date;     // empty: by the bill's rows
  std::string charset;  // empty: the channel's
};
int reconcile(const std::string& config_file, const ReconcileOptions& options);

int run_command_line(int argc, char** argv);

}  // namespace orderonce::app
