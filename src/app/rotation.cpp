#include "app/rotation.hpp"

#include <fmt/core.h>

#include "app/data_folder.hpp"

namespace orderonce::app {
namespace {

// Whatever uses a secret was set up at the start, for that peer.
void require_counterparts(const std::vector<Secret>& these, const std::vector<Secret>& those, std::string_view change) {
  for (const Secret& secret : these) {
    if (!secret.is_set()) continue;
    const auto other = std::ranges::find(those, secret.name(), &Secret::name);
    if (other == those.end() || !other->is_set()) {
      throw Fatal(fmt::format("setting {} was {}, which takes a restart", secret.name(), change));
    }
    if (other->peer() != secret.peer()) {
      throw Fatal(fmt::format("setting {} now belongs to another url, which takes a restart", secret.name()));
    }
  }
}

// The names of those that changed. Throws before it changes any.
std::string take_secrets(Config& running) {
  Config fresh = running.read_again();
  fresh.data_dir = running.data_dir;
  read_stored_secrets(fresh);
  require_counterparts(running.rotating, fresh.rotating, "removed");
  require_counterparts(fresh.rotating, running.rotating, "added");
  if (fresh.secrets.master_key != running.secrets.master_key) {
    throw Fatal("setting secrets.master_key cannot be changed: the stored data is sealed with it");
  }
  std::string changed;
  for (Secret& secret : running.rotating) {
    if (!secret.replace(*std::ranges::find(fresh.rotating, secret.name(), &Secret::name))) continue;
    changed.append(changed.empty() ? "" : ", ").append(secret.name());
  }
  return changed;
}

}  // namespace

metrics::Gauge& reload_failed_gauge() {
  return metrics::gauge("orderonce_secrets_reload_failed", "1 if the last SIGHUP left the secrets as they were");
}

void reload_secrets(Config& running) {
  try {
    const std::string changed = take_secrets(running);
    reload_failed_gauge().Set(0);
    log::info("secrets_reloaded", {{"changed", changed.empty() ? "none" : changed}});
  } catch (const std::exception& error) {
    reload_failed_gauge().Set(1);
    log::error("secrets_not_reloaded", {{"cause", error.what()}});
  }
}

}  // namespace orderonce::app
