#include "shop/checkout/routes.hpp"

#include <fmt/core.h>

#include "core/encoding.hpp"
#include "http/page.hpp"
#include "shop/orders/pricing.hpp"

namespace orderonce::shop {
namespace {

// Browsers drop a cookie of over 4,096 bytes.
constexpr std::size_t kMaxLoginSize = 4000;
// Enough for the most items that an order may have.
constexpr std::size_t kMaxQuoteValues = 10'000;

// The buyer whose valid JWT the request bears, or nobody.
std::string signed_in_buyer(const guard::Api& api, const http::Headers& headers) {
  if (!headers.bearer()) return {};
  const auto caller = api.authenticator().identify(headers, false);
  return caller && caller->role == http::Role::buyer ? caller->user_id : "";
}

void write_ways_to_pay(json::Writer& out, const ShopSettings& settings) {
  const CheckoutSettings& checkout = settings.checkout;
  out.name("pay_with").begin_array();
  if (settings.channels.contains("wechat")) out.value("wechat");
  if (settings.channels.contains("alipay")) out.value(checkout.shows_alipay_qr ? "alipay_qr" : "alipay");
  if (!checkout.pay_url.empty()) out.value("pay_url");
  if (checkout.is_demo) out.value("practice");
  out.end_array().field_or_null("pay_url", checkout.pay_url);
}

Task<Result<http::Response>> describe_checkout(const ShopSettings& settings, const guard::Api& api,
                                               const http::Call& call) {
  const CheckoutSettings& checkout = settings.checkout;
  const bool is_open = settings.allows_guests || !checkout.login_url.empty();
  json::Writer out = json::object();
  out.field("open", is_open);
  if (is_open) {
    out.field_or_null("name", checkout.name)
        .field("currency", settings.currency)
        .field("guests", settings.allows_guests)
        .field_or_null("login_url", checkout.login_url)
        .field_or_null("user_id", signed_in_buyer(api, call.request.headers));
    write_ways_to_pay(out, settings);
  }
  co_return http::json_response(200, out.end_object().take());
}

// The JWT comes in a form, since in an address it would stay in logs and in the browser's history. The page reads the
// cookie and sends the JWT as a bearer token; the cookie itself opens nothing.
Task<Result<http::Response>> hand_over_login(const CheckoutSettings& checkout, const guard::Api& api,
                                             const http::Call& call) {
  const http::Headers& headers = call.request.headers;
  if (checkout.login_url.empty()) co_return fail(Code::forbidden, "the setting checkout.login_url is not set");
  // Another site could otherwise sign a visitor in to its own account, and collect what they pay for.
  if (headers.find("Origin") != http::origin_of(checkout.login_url) &&
      !http::comes_from(checkout.cors_origins, headers)) {
    co_return fail(Code::forbidden,
                   "the Origin header must be that of checkout.login_url, or in checkout.cors_origins");
  }
  const std::string jwt = percent_encode(http::Parameters(call.request.body).find("jwt").value_or(""));
  if (jwt.empty() || jwt.size() > kMaxLoginSize) {
    co_return fail(Code::invalid_request, fmt::format("the form needs a jwt of at most {} bytes", kMaxLoginSize));
  }
  const auto caller = api.authenticator().identify({{"Authorization", "Bearer " + jwt}}, false);
  if (!caller) co_return fail(caller);
  if (caller->role != http::Role::buyer) co_return fail(Code::unauthorized, "jwt must be a buyer's JWT");

  http::Response response{.status = 303, .headers = {{"Location", "../"}, {"Cache-Control", "no-store"}}};
  response.headers.add("Set-Cookie", fmt::format("orderonce_login={}; Path=/; SameSite=Lax{}", jwt,
                                                 headers.find("X-Forwarded-Proto") == "https" ? "; Secure" : ""));
  co_return response;
}

// Without the stock itself and the commission, which are the shop's own business.
void write_offered(json::Writer& out, const Product& product) {
  out.field("sku", product.sku)
      .field("name", product.name)
      .field("kind", product.kind)
      .field("price", product.price)
      .field("available", std::clamp<std::int64_t>(product.stock.value_or(kMaxStock), 0, product.max_quantity))
      .field_or_null("game", product.game);
}

Result<http::Response> list_offered(store::Reader& reader, const http::Call& call) {
  const auto page = http::Page::by_name(call.query);
  if (!page) return fail(page);
  return page->respond(
      reader.select<Product>("sku > ? AND on_sale = 1 ORDER BY sku LIMIT ?", {page->after, page->rows_to_read()}),
      write_offered);
}

Result<http::Response> show_offered(store::Reader& reader, const http::Call& call) {
  const auto product = reader.find<Product>(call.path_values[0]);
  if (!product || !product->is_on_sale) return no_such_product();
  return http::json_response(200, json::object_of(*product, write_offered));
}

// Prices an order by the rule that placing it uses, and holds nothing.
Result<http::Response> quote_order(store::Reader& reader, const http::Call& call) {
  const auto body = json::parse(call.request.body, kMaxQuoteValues);
  if (!body) return fail(body);
  Fields fields(*body);
  const OrderRequest request = read_order_request(fields);
  if (auto checked = fields.finish(); !checked) return fail(checked);

  const auto address_of = [](const auto& row) { return row ? &*row : nullptr; };
  const auto coupon = reader.find<Coupon>(request.coupon);
  const auto use = reader.find<CouponUse>(CouponUse::key_for(request.coupon, call.caller.user_id));
  Offer offer{.coupon = address_of(coupon), .coupon_use = address_of(use)};
  std::deque<std::optional<Product>> products;
  for (const Item& item : request.items) {
    offer.products.push_back(address_of(products.emplace_back(reader.find<Product>(item.sku))));
  }
  const auto order = price_order(request, offer, now());
  if (!order) return fail(order);
  return http::json_response(
      200, json::object().field("amount", order->amount).field("discount", order->discount).end_object().take());
}

}  // namespace

void add_checkout_routes(const Shop& shop, guard::Api& api) {
  using http::Role;
  api.serve("GET /v1/checkout", Role::anyone,
            [&](http::Call& call) { return describe_checkout(shop.settings, api, call); });
  api.serve("POST /v1/logins", Role::anyone,
            [&](http::Call& call) { return hand_over_login(shop.settings.checkout, api, call); });
  api.read("GET /v1/products", Role::buyer, list_offered);
  api.read("GET /v1/products/{sku}", Role::buyer, show_offered);
  api.read("POST /v1/quotes", Role::buyer, quote_order);
}

}  // namespace orderonce::shop
