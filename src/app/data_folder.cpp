#include "app/data_folder.hpp"

#include <fmt/core.h>

#include "core/encoding.hpp"
#include "core/text.hpp"

namespace orderonce::app {
namespace {

struct MadeSecret {
  std::string_view variable;
  std::optional<std::string> Secrets::* member;
};

// Written as a shell or systemd reads them, and as nodes on MySQL take them.
constexpr auto kMadeSecrets = std::to_array<MadeSecret>({
    {"ORDERONCE_SECRETS_API_KEY", &Secrets::api_key},
    {"ORDERONCE_SECRETS_ADMIN_KEY", &Secrets::admin_key},
    {"ORDERONCE_SECRETS_MASTER_KEY", &Secrets::master_key},
});

std::string stored_secrets(const Config& config) {
  return std::filesystem::exists(secrets_file(config)) ? read_file(secrets_file(config), 1 << 20) : "";
}

}  // namespace

std::filesystem::path database_file(const Config& config) { return config.data_dir / "orderonce.db"; }
std::filesystem::path secrets_file(const Config& config) { return config.data_dir / "secrets.env"; }

std::unique_ptr<FileLock> lock_data_folder(const Config& config) {
  std::error_code error;
  std::filesystem::create_directories(config.data_dir, error);
  if (error) throw Fatal(fmt::format("cannot make data_dir {}: {}", config.data_dir.string(), error.message()));
  return std::make_unique<FileLock>(
      config.data_dir / "server.lock",
      fmt::format("another server is using {}; stop it first, or use MySQL for several nodes",
                  config.data_dir.string()));
}

void read_stored_secrets(Config& config) {
  const std::string text = stored_secrets(config);
  Settings::Environment variables;
  for (std::string_view line : split(text, '\n')) {
    const std::string_view name = take_until(line, '=');
    variables.emplace(trim_unicode(name), trim_unicode(line));
  }
  Settings stored = Settings({}, variables).table("secrets");
  Secrets& secrets = config.secrets;
  if (!secrets.api_key) secrets.api_key = stored.optional_secret("api_key");
  if (!secrets.admin_key) secrets.admin_key = stored.optional_secret("admin_key");
  if (!secrets.master_key) secrets.master_key = stored.optional_secret("master_key");
}

void make_missing_secrets(Config& config) {
  if (!config.secrets.master_key && std::filesystem::exists(database_file(config))) {
    throw Fatal(
        fmt::format("setting secrets.master_key is missing, and a new one would not fit the stored data; set "
                    "it, or restore {}",
                    secrets_file(config).string()));
  }
  std::string made;
  for (const auto& [variable, member] : kMadeSecrets) {
    std::optional<std::string>& secret = config.secrets.*member;
    if (!secret) made += fmt::format("{}={}\n", variable, secret.emplace(to_hex(random_bytes(32))));
  }
  if (made.empty()) return;
  write_file_durably(secrets_file(config), made + stored_secrets(config));
  log::info("secrets_made", {{"file", secrets_file(config).string()}});
}

const std::string& required_secret(const std::optional<std::string>& secret, std::string_view name) {
  if (secret) return *secret;
  throw Fatal(
      fmt::format("setting secrets.{} is required, with the same value on every node; for a new shop make one "
                  "with: openssl rand -hex 32",
                  name));
}

}  // namespace orderonce::app
