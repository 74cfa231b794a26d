#include "app/data_folder.hpp"

#include <fmt/core.h>

#include "core/encoding.hpp"
#include "core/text.hpp"

namespace orderonce::app {
namespace {

constexpr auto kStoredNames = std::to_array<std::string_view>(
    {"ORDERONCE_SECRETS_API_KEY", "ORDERONCE_SECRETS_OLD_API_KEY", "ORDERONCE_SECRETS_ADMIN_KEY",
     "ORDERONCE_SECRETS_OLD_ADMIN_KEY", "ORDERONCE_SECRETS_JWT_SECRET", "ORDERONCE_SECRETS_OLD_JWT_SECRET",
     "ORDERONCE_SECRETS_MASTER_KEY"});

// One word, or a text in quotes, and then perhaps a comment.
std::optional<std::string_view> stored_value(std::string_view text) {
  const bool is_quoted = text.starts_with('"') || text.starts_with('\'');
  const std::size_t end = is_quoted ? text.find(text.front(), 1) : std::min(text.find_first_of(" \t\r"), text.size());
  if (end == std::string_view::npos) return std::nullopt;
  const std::string_view after = trim_unicode(text.substr(is_quoted ? end + 1 : end));
  if (!after.empty() && !after.starts_with('#')) return std::nullopt;
  return is_quoted ? text.substr(1, end - 1) : trim_unicode(text.substr(0, end));
}

std::string stored_secrets(const Config& config) {
  return std::filesystem::exists(secrets_file(config)) ? read_file(secrets_file(config), 1 << 20) : "";
}

[[noreturn]] void reject_missing(std::string_view name) {
  throw Fatal(
      fmt::format("setting secrets.{} is required, with the same value on every node; for a new shop make one "
                  "with: openssl rand -hex 32",
                  name));
}

}  // namespace

std::filesystem::path database_file(const Config& config) { return config.data_dir / "orderonce.db"; }
std::filesystem::path secrets_file(const Config& config) { return config.data_dir / "secrets.env"; }

std::unique_ptr<FileLock> lock_data_folder(const Config& config, std::string_view advice) {
  std::error_code error;
  std::filesystem::create_directories(config.data_dir, error);
  if (error) throw Fatal(fmt::format("cannot make data_dir {}: {}", config.data_dir.string(), error.message()));
  return std::make_unique<FileLock>(config.data_dir / "server.lock",
                                    fmt::format("another server is using {}; {}", config.data_dir.string(), advice));
}

Secrets parse_secrets(std::string_view text, std::string_view source) {
  Settings::Environment variables;
  int number = 0;
  for (const std::string_view line : split(text, '\n')) {
    ++number;
    std::string_view rest = trim_unicode(line);
    if (rest.empty() || rest.starts_with('#')) continue;
    const std::string_view name = trim_unicode(take_until(rest, '='));
    const auto value = stored_value(trim_unicode(rest));
    // A mistyped line must not pass for a rotation, which would shut out the callers that still use the old key.
    if (!std::ranges::contains(kStoredNames, name) || !value || !variables.emplace(name, *value).second) {
      throw Fatal(
          fmt::format("{}, line {}: expected a name such as {}, given once, then = and one word or a text in quotes",
                      source, number, kStoredNames.front()));
    }
  }
  try {
    return Secrets::read(Settings({}, variables).table("secrets"));
  } catch (const Fatal& error) {
    throw Fatal(fmt::format("{}: {}", source, error.what()));
  }
}

// Written as a shell or systemd reads them, and as nodes on MySQL take them.
std::string lines_for_missing(const Secrets& secrets, const Secrets& present) {
  std::string lines;
  const auto add_line = [&](std::string_view name, std::string_view value) {
    std::string_view quote;
    if (stored_value(value) != value) quote = value.contains('\'') ? "\"" : "'";
    lines += fmt::format("ORDERONCE_SECRETS_{0}={1}{2}{1}\n", name, quote, value);
  };
  const auto add = [&](std::string_view name, Secret Secrets::* member) {
    if ((present.*member).is_set()) return;
    for (std::string age; const Secret::Value& value : (secrets.*member).values()) {
      add_line(std::exchange(age, "OLD_").append(name), value.bytes);
    }
  };
  add("API_KEY", &Secrets::api_key);
  add("ADMIN_KEY", &Secrets::admin_key);
  add("JWT_SECRET", &Secrets::jwt_secret);
  if (secrets.master_key && !present.master_key) add_line("MASTER_KEY", *secrets.master_key);
  return lines;
}

Secrets folder_secrets(const Config& config) {
  return parse_secrets(stored_secrets(config), secrets_file(config).string());
}

void store_secrets(const Config& config, const std::string& lines) {
  write_file_durably(secrets_file(config), lines + stored_secrets(config));
}

void read_stored_secrets(Config& config) {
  const Secrets stored = folder_secrets(config);
  Secrets& secrets = config.secrets;
  if (!secrets.api_key.is_set()) secrets.api_key.replace(stored.api_key);
  if (!secrets.admin_key.is_set()) secrets.admin_key.replace(stored.admin_key);
  if (!secrets.jwt_secret.is_set()) secrets.jwt_secret.replace(stored.jwt_secret);
  if (!secrets.master_key) secrets.master_key = stored.master_key;
  secrets.require_distinct();
}

void make_missing_secrets(Config& config) {
  if (!config.secrets.master_key && std::filesystem::exists(database_file(config))) {
    throw Fatal(
        fmt::format("setting secrets.master_key is missing, and a new one would not fit the stored data; set "
                    "it, or restore {}",
                    secrets_file(config).string()));
  }
  const auto random = [] { return to_hex(random_bytes(32)); };
  const std::string made = lines_for_missing({.api_key = Secret("", {random()}),
                                              .admin_key = Secret("", {random()}),
                                              .master_key = random(),
                                              .jwt_secret = Secret()},
                                             config.secrets);
  if (made.empty()) return;
  store_secrets(config, made);
  read_stored_secrets(config);
  log::info("secrets_made", {{"file", secrets_file(config).string()}});
}

const std::string& required_secret(const std::optional<std::string>& secret, std::string_view name) {
  if (!secret) reject_missing(name);
  return *secret;
}

Secret required_secret(Secret secret, std::string_view name) {
  if (!secret.is_set()) reject_missing(name);
  return secret;
}

}  // namespace orderonce::app
