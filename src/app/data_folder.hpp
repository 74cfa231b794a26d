#pragma once

#include "app/config.hpp"
#include "app/files.hpp"

// Where a shop on SQLite keeps its database and the secrets that it made.
namespace orderonce::app {

std::filesystem::path database_file(const Config& config);
std::filesystem::path secrets_file(const Config& config);

// Makes the folder if need be, and keeps any second server out of it.
std::unique_ptr<FileLock> lock_data_folder(const Config& config,
                                           std::string_view advice = "stop it first, or use MySQL for several nodes");

// Lines of NAME=value, named as in the environment. `source` is for messages.
Secrets parse_secrets(std::string_view text, std::string_view source);
// The lines that give each of `secrets` that `present` lacks.
std::string lines_for_missing(const Secrets& secrets, const Secrets& present);

Secrets folder_secrets(const Config& config);
// Adds lines to the folder's file. The folder must be locked.
void store_secrets(const Config& config, const std::string& lines);
// Fills in the secrets that the settings leave out from the folder's file.
void read_stored_secrets(Config& config);
// Makes and stores those that are still missing. The folder must be locked.
void make_missing_secrets(Config& config);
// Throws `Fatal` if it is not set.
const std::string& required_secret(const std::optional<std::string>& secret, std::string_view name);
Secret required_secret(Secret secret, std::string_view name);

}  // namespace orderonce::app
