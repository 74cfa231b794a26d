#include "app/console.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "app/data_folder.hpp"

namespace orderonce::app {

console::Console open_console(Node& node, console::Service service) {
  const console::About about{service, ORDERONCE_VERSION, node.config.shop.currency, node.redis.get()};
  return {node.config.console, about, node.config.secrets.admin_key, node.api, node.admin_routes, node.jobs};
}

std::string where_admin_key_is(const Config& config) {
  const std::filesystem::path file = secrets_file(config);
  const bool is_stored = !config.mysql && std::filesystem::exists(file) &&
                         read_file(file, 1 << 20).contains(config.secrets.admin_key.values().front().bytes);
  return is_stored ? "ORDERONCE_SECRETS_ADMIN_KEY in " + file.string() : "the setting secrets.admin_key";
}

void announce_console(const Config& config) {
  const std::string url = fmt::format("http://{}/", config.admin_listen.text());
  const std::string key = where_admin_key_is(config);
  log::info("console", {{"url", url}, {"log_in_with", key}});
  log::flush();
  if (isatty(STDOUT_FILENO) == 0) return;
  fmt::print("\nThe console is at {}\nLog in with {}\n\n", url, key);
}

}  // namespace orderonce::app
