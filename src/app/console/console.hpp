#pragma once

#include "app/console/sessions.hpp"
#include "core/settings.hpp"
#include "guard/redis.hpp"

namespace orderonce::console {

struct ConsoleSettings {
  Millis session_ttl = 12h;

  static ConsoleSettings read(Settings& settings) {
    return {.session_ttl = settings.duration("console.session_ttl", ConsoleSettings().session_ttl, 1s)};
  }
};

enum class Service : std::uint8_t { shop, gateway };
constexpr auto names_of(Service /*tag*/) { return names("shop", "gateway"); }

// What the console says of the node that serves it.
struct About {
  Service service{};
  std::string_view version;
  std::string_view currency;
  const guard::Redis* redis = nullptr;
};

// The pages, the login, the status and the figures: what the order service and the gateway have in common.
class Console {
 public:
  Console(const ConsoleSettings& settings, About about, Secret admin_key, guard::Api& api, http::Router& admin_routes,
          store::Jobs& jobs);
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;

 private:
  Sessions sessions_;
};

const store::Schema& console_schema();

}  // namespace orderonce::console
