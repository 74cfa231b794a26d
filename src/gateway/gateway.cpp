#include "gateway/gateway.hpp"

#include "gateway/cors.hpp"
#include "gateway/path.hpp"
#include "gateway/relay.hpp"
#include "http/problem.hpp"
#include "http/site.hpp"

namespace orderonce::gateway {
namespace {

constexpr std::string_view kTokenPath = "/.orderonce/tokens";
constexpr std::string_view kTokenRoute = "POST /.orderonce/tokens";

bool is_a_write(std::string_view method) {
  return method == "POST" || method == "PUT" || method == "PATCH" || method == "DELETE";
}

bool takes_method(const Route& route, std::string_view method) {
  return route.pattern ? route.pattern->method() == (method == "HEAD" ? "GET" : method) : is_a_write(method);
}

http::Response method_refusal(const http::Request& request, std::string_view allowed) {
  http::Response refusal =
      http::problem({Code::method_not_allowed, std::string("use ").append(allowed)}, request.headers);
  refusal.headers.add("Allow", allowed);
  return refusal;
}

// Refuses what the backend might understand otherwise than we do.
Result<void> settle_target(http::Request& request) {
  if (!request.target.starts_with('/')) request.target = without_origin(request.target);
  const bool is_path = request.target.starts_with('/') || (request.target == "*" && request.method == "OPTIONS");
  if (!is_path || request.target.contains('#'))
    return fail(Code::invalid_request, "the target must be a path and a query");
  if (std::ranges::any_of(request.method, [](char letter) { return letter >= 'a' && letter <= 'z'; })) {
    return fail(Code::invalid_request, "the method must be in capitals");
  }
  if (request.headers.find_all("Host").size() > 1) return fail(Code::invalid_request, "Host is given twice");
  return {};
}

}  // namespace

Gateway::Gateway(const GatewaySettings& given, const Secret& jwt_secret, const MasterKey& master, guard::Api& api,
                 store::Jobs& jobs)
    : settings(given),
      guard(api.guard()),
      callers(settings, jwt_secret, master),
      upstream(settings, guard.settings.trusted_proxies),
      answers(master),
      keeper(settings, guard.store, jobs),
      observations(api, jobs),
      guarded_forwards(
          metrics::counter("orderonce_gateway_forwards_total", "Requests sent to the backend under a record")) {
  for (const Route& route : settings.routes) latencies_.push_back(&http::latency_of(route.name()));
  add_operator_routes(*this, api);
}

Task<> Gateway::serve(http::Exchange& exchange) {
  const Result<void> served = co_await dispatch(exchange);
  if (served) co_return;
  Error error = served.error();
  if (error.code == Code::caller_missing) {
    const auto allowed = co_await guard.limit_address(exchange, "*");
    if (!allowed) error = allowed.error();
  }
  co_await refuse(exchange, error);
}

Task<> Gateway::refuse(http::Exchange& exchange, const Error& error, std::optional<int> status) const {
  http::Response refusal = http::problem(error, exchange.request().headers, status);
  share_own_answer(settings, exchange.request().headers, refusal);
  co_await exchange.respond(std::move(refusal));
}

Task<Result<void>> Gateway::pass_through(http::Exchange& exchange) {
  Amend amend;
  if (is_preflight(exchange.request())) {
    amend = [&](http::Response& head) { allow_key_headers(settings, exchange.request().headers, head); };
  }
  auto relayed = co_await relay(upstream, exchange, std::move(amend));
  if (relayed || relayed.error().code != Code::outcome_unknown) co_return relayed;
  co_await refuse(exchange, relayed.error(), kUnanswered);
  co_return {};
}

Task<Result<void>> Gateway::dispatch(http::Exchange& exchange) {
  http::Request& request = exchange.request();
  if (auto settled = settle_target(request); !settled) co_return settled;
  if (request.path() == kTokenPath) co_return co_await issue_token(exchange);
  if (request.path() == http::kClientPath) {
    co_await exchange.respond(http::client_script(request.headers));
    co_return {};
  }

  std::optional<std::vector<std::string>> path;
  for (std::size_t i = 0; i < settings.routes.size(); ++i) {
    const Route& route = settings.routes[i];
    if (!takes_method(route, request.method)) continue;
    if (!path) path = segments_of(request.path());
    if (route.pattern && !route.pattern->match(*path)) continue;
    if (request.method == "HEAD") {
      if (route.is_observed) break;
      // Backends run their GET handler for it, and its answer has no body to keep.
      http::Response refusal = method_refusal(request, "GET");
      share_own_answer(settings, request.headers, refusal);
      co_await exchange.respond(std::move(refusal));
      co_return {};
    }
    const Tick start = tick();
    auto served = co_await serve_guarded(*this, route, *path, exchange);
    latencies_[i]->Observe(std::chrono::duration<double>(tick() - start).count());
    co_return served;
  }
  co_return co_await pass_through(exchange);
}

Task<Result<void>> Gateway::issue_token(http::Exchange& exchange) {
  const http::Request& request = exchange.request();
  http::Response response{.status = 204};
  if (request.method == "POST") {
    const auto caller = callers.identify(request.headers);
    if (!caller) co_return fail(caller);
    const guard::Ticket ticket{.rate = guard.buyer_rate(*caller)};
    if (const guard::Verdict verdict = co_await guard.gate.admit(ticket);
        verdict.kind == guard::Verdict::Kind::throttled) {
      guard.observer.intercepted({.refusal = Code::rate_limited,
                                  .layer = guard::Layer::limits,
                                  .route = kTokenRoute,
                                  .user_id = *caller,
                                  .trace = guard::Trace::of(request.headers)});
      co_return std::unexpected(verdict.refusal());
    }
    // Any origin may ask, so the answer does not say who is logged in.
    response = guard.tokens.issue_response(*caller, "");
  } else if (!is_preflight(request)) {
    response = method_refusal(request, "POST");
  }
  share_own_answer(settings, request.headers, response);
  co_await exchange.respond(std::move(response));
  co_return {};
}

Task<Result<bool>> Gateway::finish() {
  if (auto completed = co_await keeper.complete_overdue(); !completed) co_return completed;
  co_return co_await observations.flush();
}

}  // namespace orderonce::gateway
