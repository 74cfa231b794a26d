#include "core/json_writer.hpp"
#include "shop/features.hpp"
#include "shop/orders/routes.hpp"

namespace orderonce::shop {
namespace {

using guard::KeyRule;
using http::Role;

constexpr std::string_view kOrders = R"(CREATE TABLE orders (
  id {int} PRIMARY KEY,
  request_key {key} NOT NULL,
  order_no {name} NOT NULL,
  content {digest} NOT NULL,
  user_id {name} NOT NULL,
  previous_id {int} NOT NULL,
  kind {name} NOT NULL,
  items {text} NOT NULL,
  amount {int} NOT NULL,
  discount {int} NOT NULL,
  currency {name} NOT NULL,
  coupon {name} NOT NULL,
  requested_provider {name} NOT NULL,
  game {name} NOT NULL,
  commission_bps {int} NOT NULL,
  metadata {text} NOT NULL,
  created_at {int} NOT NULL,
  pay_by {int} NOT NULL,
  accept_within_ms {int} NOT NULL,
  status {name} NOT NULL,
  provider_id {name} NOT NULL,
  due_at {int},
  paid_at {int},
  attempts {int} NOT NULL,
  payment_key {key} NOT NULL,
  refunded {int} NOT NULL,
  refunding {int} NOT NULL,
  former_providers {text} NOT NULL,
  completed_at {int},
  failure {name}
) {table})";

constexpr std::string_view kBuyers = R"(CREATE TABLE buyers (
  user_id {name} PRIMARY KEY,
  last_order_id {int} NOT NULL,
  open_orders {text} NOT NULL
) {keyed_table})";

constexpr Millis kExpiryPause = 250ms;

Task<Result<http::Response>> issue_token(const guard::Guard& guard, const http::Call& call) {
  const std::string& user_id = call.caller.user_id;
  if (user_id.empty()) co_return fail(Code::invalid_request, "X-User-Id is required: a token is for one buyer");
  co_return guard.tokens.issue_response(user_id, user_id);
}

// Old browsers and plain HTTP have no Sec-Fetch-Site. There, only a form can set our cookie from elsewhere.
bool may_be_from_another_site(const http::Headers& headers) {
  if (const auto site = headers.find("Sec-Fetch-Site")) return site == "cross-site";
  const std::string type = http::media_type_of(headers).name;
  return headers.find("Origin") &&
         (type == "application/x-www-form-urlencoded" || type == "multipart/form-data" || type == "text/plain");
}

// A visitor who is a guest already stays the same one, and keeps their orders.
Task<Result<http::Response>> welcome_guest(const guard::Api& api, http::Call& call) {
  const http::Authenticator& authenticator = api.authenticator();
  if (!authenticator.allows_guests()) co_return fail(Code::forbidden, "this shop does not sell to guests");
  if (auto allowed = co_await api.guard().limit_address(call.exchange, call.route.text()); !allowed)
    co_return fail(allowed);
  // A request from another site comes without the cookie, and would replace it.
  if (may_be_from_another_site(call.request.headers)) co_return fail(Code::forbidden, "not from another site");
  const auto known = authenticator.identify(call.request.headers, false);
  const std::string user_id = known && known->is_guest ? known->user_id : http::Authenticator::new_guest_id();
  http::Response response = http::json_response(201, json::object().field("user_id", user_id).end_object().take());
  const bool is_over_https = call.request.headers.find("X-Forwarded-Proto") == "https";
  response.headers.add("Set-Cookie", authenticator.guest_cookie(user_id, is_over_https));
  co_return response;
}

void install_orders(const Shop& shop, guard::Api& api, store::Jobs& jobs) {
  api.serve("POST /v1/tokens", Role::buyer, [&](http::Call& call) { return issue_token(api.guard(), call); });
  api.write("POST /v1/orders", Role::buyer, KeyRule::required,
            [&](http::Call& call, Fields& body) { return place_order(shop, api.guard(), call, body); });
  api.write("POST /v1/orders/{order_no}/cancel", Role::buyer, KeyRule::optional, cancel_order);
  api.read("GET /v1/orders", Role::buyer, list_orders);
  api.read("GET /v1/orders/{order_no}", Role::buyer,
           [&](store::Reader& reader, const http::Call& call) { return show_order(shop, reader, call); });
  api.serve("POST /v1/guests", Role::anyone, [&](http::Call& call) { return welcome_guest(api, call); });
  add_blocking_routes(api);
  jobs.on_one_node("expire orders", kExpiryPause, [&] { return expire_orders(shop.store); });
}

}  // namespace

Feature orders_feature() {
  const store::Schema::Migration first{
      kOrders,
      "CREATE UNIQUE INDEX orders_by_key ON orders (request_key)",
      "CREATE INDEX orders_by_status ON orders (status)",
      "CREATE INDEX orders_by_deadline ON orders (due_at) {partial} due_at IS NOT NULL",
      kBuyers,
  };
  const store::Schema::Migration blocking{
      "ALTER TABLE buyers ADD COLUMN blocked {int} NOT NULL DEFAULT 0",
      "CREATE TABLE blocks (user_id {name} PRIMARY KEY, note {text} NOT NULL, blocked_at {int} NOT NULL) {keyed_table}",
  };
  return {.schema = {"orders", {first, blocking, {"ALTER TABLE orders ADD COLUMN steps {text}"}}},
          .checks = order_checks(),
          .install = install_orders};
}

}  // namespace orderonce::shop
