#pragma once

#include "app/config.hpp"
#include "app/files.hpp"
#include "http/stream.hpp"

namespace orderonce::app {

// The database keeps a proof of the master key that sealed it.
inline constexpr std::string_view kProofFact = "master_key_proof";
inline constexpr std::string_view kWrongMasterKey =
    "setting secrets.master_key does not fit the stored data; use the key that this database was made with";
std::string master_key_proof(const MasterKey& master);

// The configured database, which must exist. Throws `Fatal`.
std::unique_ptr<store::Database> open_existing_database(const Config& config);

// A database that is open, up to date and known to fit the master key, with the threads that use it.
class Storage {
 public:
  enum class User : std::uint8_t {
    server,   // makes what is missing, migrates, and keeps other servers out of an SQLite folder
    command,  // works beside a server, on what that has set up
  };

  // Completes the secrets in `config`. Throws `Fatal`.
  Storage(Config& config, User user);

  // Blocks for a task's value. An error becomes `Fatal`.
  template <class Value>
  Value run(Task<Result<Value>> task) {
    Result<Value> result = run_blocking(loops.at(0), std::move(task));
    if (!result) throw Fatal(result.error().detail);
    if constexpr (!std::is_void_v<Value>) return std::move(*result);
  }

 private:
  std::unique_ptr<FileLock> folder_lock_;
  std::unique_ptr<store::Database> database_;

 public:
  MasterKey master;
  http::EventLoops loops;
  Workers workers;
  store::Store store;
  // Random, and the same on every node of this shop.
  std::string shop_id;
};

}  // namespace orderonce::app
