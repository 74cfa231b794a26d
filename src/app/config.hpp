#pragma once

#include <filesystem>

#include "app/console/console.hpp"
#include "app/secrets.hpp"
#include "core/log.hpp"
#include "events/events.hpp"
#include "gateway/settings.hpp"
#include "guard/guard.hpp"
#include "guard/redis.hpp"
#include "risk/monitor.hpp"
#include "shop/shop.hpp"
#include "store/mysql.hpp"

namespace orderonce::app {

// For tests/simulation, in place of the configured database and gate. No setting leads here.
struct StandIns {
  std::function<std::unique_ptr<store::Database>()> database;
  std::function<std::unique_ptr<guard::Gate>()> gate;
};

// Every setting. Each command reads them all, so that one file serves all commands and a wrong one stops any.
struct Config {
  Endpoint listen;
  Endpoint admin_listen;
  std::filesystem::path data_dir;
  std::size_t threads = 1;
  std::size_t queue = 0;
  log::Level log_level{};
  Secrets secrets;
  std::string jwt_audience;
  std::optional<store::MysqlSettings> mysql;
  std::optional<guard::RedisSettings> redis;
  http::ServerLimits server_limits;
  guard::GuardSettings guard;
  events::EventSettings events;
  risk::RiskSettings risk;
  shop::ShopSettings shop;
  gateway::GatewaySettings gateway;
  console::ConsoleSettings console;
  // Every secret that can be rotated, whichever feature holds it.
  std::vector<Secret> rotating;
  // From the same file and environment. Empty if it came from neither.
  std::function<Config()> read_again;
  StandIns stand_ins;

  // A relative `data_dir` starts at `folder`.
  static Config read(Settings settings, const std::filesystem::path& folder);
};

// The file, or with none named ./orderonce.toml if there is one, under the process's environment, under `overrides`
// from the command line. Throws `Fatal`.
Config load_config(const std::filesystem::path& file, const Settings::Environment& overrides = {});

}  // namespace orderonce::app
