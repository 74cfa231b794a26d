#include "app/config.hpp"

#include <unistd.h>

#include "app/toml_file.hpp"
#include "core/text.hpp"

namespace orderonce::app {
namespace {

constexpr std::string_view kUsualFile = "orderonce.toml";

Endpoint read_listener(Settings& settings, std::string_view name, std::string_view fallback) {
  const auto endpoint = parse_endpoint(settings.text(name, fallback));
  if (!endpoint) settings.reject(name, "must be an address and a port, such as " + std::string(fallback));
  return *endpoint;
}

Settings::Environment our_environment() {
  Settings::Environment ours;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    std::string_view value = *entry;
    const std::string_view name = take_until(value, '=');
    // Kubernetes sets such variables for a service that is named orderonce.
    const bool is_a_service_link = name.contains("_SERVICE_") || name.contains("_PORT_") || value.starts_with("tcp://");
    if (name.starts_with("ORDERONCE_") && !is_a_service_link) ours.emplace(name, value);
  }
  return ours;
}

}  // namespace

Config Config::read(Settings settings, const std::filesystem::path& folder) {
  // The writer needs no core set aside, since it spends much of its time waiting for the disk.
  const std::int64_t cores = std::clamp<std::int64_t>(std::thread::hardware_concurrency(), 1, 8);
  Config config{
      .listen = read_listener(settings, "listen", "127.0.0.1:8080"),
      .admin_listen = read_listener(settings, "admin_listen", "127.0.0.1:8081"),
      .data_dir = folder / settings.text("data_dir", "data"),
      .threads = static_cast<std::size_t>(settings.integer("threads", cores, {1, 256})),
      .queue = static_cast<std::size_t>(settings.integer("limits.queue", store::Store::kDefaultQueue, {1, 1'000'000})),
      .log_level = settings.choice("log_level", log::Level::info),
      .secrets = Secrets::read(settings.table("secrets")),
      .jwt_audience = settings.text("jwt_audience", ""),
      .mysql = store::MysqlSettings::read(settings),
      .redis = guard::RedisSettings::read(settings),
      .server_limits = http::ServerLimits::read(settings),
      .guard = guard::GuardSettings::read(settings),
      .events = events::EventSettings::read(settings),
      .risk = risk::RiskSettings::read(settings),
      .shop = shop::ShopSettings::read(settings),
      .gateway = gateway::GatewaySettings::read(settings.table("gateway"), folder),
      .console = console::ConsoleSettings::read(settings),
      .rotating = settings.secrets(),
  };
  config.gateway.jwt_audience = config.jwt_audience;
  try {
    settings.reject_unknown();
  } catch (const Fatal& error) {
    throw config.gateway.naming_route(error);
  }
  return config;
}

Config load_config(const std::filesystem::path& file, const Settings::Environment& overrides) {
  const std::filesystem::path chosen = file.empty() && std::filesystem::exists(kUsualFile) ? kUsualFile : file;
  Settings::Environment environment = overrides;
  environment.merge(our_environment());
  const auto read = [chosen, environment] {
    return Config::read(Settings(chosen.empty() ? json::Value{} : read_toml(chosen), environment),
                        chosen.parent_path());
  };
  Config config = read();
  config.read_again = [chosen, read] {
    // A pipe would keep the server waiting, deaf to SIGTERM.
    if (!chosen.empty() && !std::filesystem::is_regular_file(chosen)) {
      throw Fatal(chosen.string() + " is not a file that can be read again");
    }
    return read();
  };
  return config;
}

}  // namespace orderonce::app
