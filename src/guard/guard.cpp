#include "guard/guard.hpp"

namespace orderonce::guard {

GuardSettings GuardSettings::read(Settings& settings) {
  constexpr Range kRates{0, 1'000'000};
  GuardSettings guard;
  guard.token_ttl = settings.duration("orders.token_ttl", guard.token_ttl);
  guard.buyer_rate = settings.integer("limits.buyer_rate", guard.buyer_rate, kRates);
  guard.address_rate = settings.integer("limits.address_rate", guard.address_rate, kRates);
  guard.claims = settings.boolean("guard.claims", guard.claims);
  guard.reply_retention = settings.duration("retention.replies", guard.reply_retention);
  guard.action_retention = settings.duration("retention.actions", guard.action_retention);
  for (const std::string& range : settings.list("limits.trusted_proxies")) {
    if (!guard.trusted_proxies.add(range)) {
      settings.reject("limits.trusted_proxies", "must list addresses or ranges such as 10.0.0.0/8, not " + range);
    }
  }
  return guard;
}

Rate Guard::buyer_rate(std::string_view user_id) const {
  if (user_id.empty()) return {};
  return {std::string("buyer ").append(user_id), settings.buyer_rate};
}

std::string Guard::address_of(http::Exchange& exchange) const {
  return settings.trusted_proxies.client_of(exchange.peer(), exchange.request().headers).subscriber();
}

Task<Result<void>> Guard::limit_address(http::Exchange& exchange, std::string_view route) const {
  const std::string address = address_of(exchange);
  const Ticket ticket{.rate = {"address " + address, settings.address_rate}};
  const Verdict verdict = co_await gate.admit(ticket);
  if (verdict.kind == Verdict::Kind::proceed) co_return {};
  observer.intercepted({.refusal = Code::rate_limited,
                        .layer = Layer::limits,
                        .route = route,
                        .address = address,
                        .trace = Trace::of(exchange.request().headers)});
  co_return std::unexpected(verdict.refusal());
}

}  // namespace orderonce::guard
