#pragma once

#include "core/settings.hpp"
#include "core/workers.hpp"
#include "guard/gate.hpp"
#include "guard/keys.hpp"
#include "http/exchange.hpp"
#include "store/schema.hpp"
#include "store/store.hpp"

namespace orderonce::guard {

struct GuardSettings {
  Millis token_ttl = 10min;
  std::int64_t buyer_rate = 20;
  // Higher, since a school or a mobile carrier puts many people behind one address.
  std::int64_t address_rate = 50;
  http::TrustedProxies trusted_proxies;
  // False sends every repeat to the database, which shows that the promises do not rest on the gate.
  bool claims = true;
  Millis reply_retention = 24h * 30;
  Millis action_retention = 24h * 730;

  static GuardSettings read(Settings& settings);
};

// What the order service and the gateway both use to stop repeats.
struct Guard {
  const GuardSettings& settings;
  store::Store& store;
  Gate& gate;
  Observer& observer;
  Workers& workers;
  Tokens tokens;
  // For keys and contents. Keyed, so that nothing in Redis or the database lets a guess be checked.
  Mac fingerprints;

  Rate buyer_rate(std::string_view user_id) const;
  // The client behind any trusted proxies, as limits count it.
  std::string address_of(http::Exchange& exchange) const;
  // Counts a request from nobody known against its address. The error is `rate_limited`.
  Task<Result<void>> limit_address(http::Exchange& exchange, std::string_view route) const;
};

const store::Schema& guard_schema();

}  // namespace orderonce::guard
