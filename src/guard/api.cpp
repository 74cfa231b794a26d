#include "guard/api.hpp"

#include <fmt/core.h>

namespace orderonce::guard {

void Api::serve(std::string_view pattern, http::Role least, http::Handler handler, std::size_t max_body) {
  add(pattern, {least, max_body,
                [this, handler = std::move(handler)](http::Call& call) { return serve_limited(handler, call); }});
}

void Api::read(std::string_view pattern, http::Role least, Reading reading) {
  serve(pattern, least, [this, reading = std::move(reading)](http::Call& call) {
    return guard_.store.read([&](store::Reader& reader) { return reading(reader, call); }, Priority::request);
  });
}

void Api::write(std::string_view pattern, http::Role least, KeyRule key_rule, WriteParser parse) {
  add(pattern,
      {least, kMaxBodySize, [this, route = WriteRoute{key_rule, BodyKind::json, std::move(parse)}](http::Call& call) {
         return serve_once(guard_, route, call);
       }});
}

void Api::add(std::string_view pattern, Entrance entrance) {
  const http::Handler handler = [this, entrance = std::move(entrance)](http::Call& call) {
    return enter(entrance, call);
  };
  admin_routes_.add(pattern, handler);
  if (pattern.contains(" /v1/")) public_routes_.add(pattern, handler);
}

Task<Result<http::Response>> Api::enter(const Entrance& entrance, http::Call& call) const {
  Result<http::Response> response;
  if (const Result<void> admitted = co_await admit(entrance, call); admitted) {
    response = co_await entrance.handler(call);
  } else {
    response = fail(admitted);
  }
  // Only failures count here, since known callers and signed notices share their address with many others.
  if (!response && response.error().code == Code::unauthorized) {
    if (auto allowed = co_await guard_.limit_address(call.exchange, call.route.text()); !allowed)
      co_return fail(allowed);
  }
  co_return response;
}

Task<Result<void>> Api::admit(const Entrance& entrance, http::Call& call) const {
  if (call.is_on_admin_listener && entrance.least != http::Role::anyone && check_session_ &&
      call.request.headers.find(kSessionHeader)) {
    if (auto checked = co_await check_session_(call.request.headers); !checked) co_return checked;
    call.caller = {.role = http::Role::admin};
  } else if (entrance.least != http::Role::anyone) {
    auto caller = authenticator_.identify(call.request.headers, call.is_on_admin_listener);
    if (!caller) co_return fail(caller);
    if (caller->role < entrance.least) {
      co_return fail(Code::forbidden, fmt::format("this route is for the {}", name_of(entrance.least)));
    }
    call.caller = std::move(*caller);
  }
  if (call.caller.is_guest) {
    if (auto allowed = co_await guard_.limit_address(call.exchange, call.route.text()); !allowed) co_return allowed;
  }
  co_return co_await call.exchange.read_body(entrance.max_body);
}

Task<Result<http::Response>> Api::serve_limited(const http::Handler& handler, http::Call& call) const {
  const Ticket ticket{.rate = guard_.buyer_rate(call.caller.user_id)};
  const Verdict verdict = co_await guard_.gate.admit(ticket);
  if (verdict.kind == Verdict::Kind::proceed) co_return co_await handler(call);
  guard_.observer.intercepted({.refusal = Code::rate_limited,
                               .layer = Layer::limits,
                               .route = call.route.text(),
                               .user_id = call.caller.user_id,
                               .trace = Trace::of(call.request.headers)});
  co_return std::unexpected(verdict.refusal());
}

}  // namespace orderonce::guard
