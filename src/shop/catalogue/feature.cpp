#include "shop/catalogue/low_stock.hpp"
#include "shop/catalogue/routes.hpp"
#include "shop/features.hpp"

namespace orderonce::shop {
namespace {

constexpr std::string_view kProducts = R"(CREATE TABLE products (
  sku {name} PRIMARY KEY,
  kind {name} NOT NULL,
  name {text} NOT NULL,
  price {int} NOT NULL,
  max_quantity {int} NOT NULL,
  commission_bps {int} NOT NULL,
  game {name} NOT NULL,
  on_sale {int} NOT NULL,
  stock {int},
  supplied {int} NOT NULL,
  keys_left {int} NOT NULL,
  key_batch {int} NOT NULL,
  low_stock {int},
  alerted_at {int},
  supplied_at_alert {int} NOT NULL,
  peak_stock {int} NOT NULL
) {keyed_table})";

constexpr std::string_view kCoupons = R"(CREATE TABLE coupons (
  code {name} PRIMARY KEY,
  amount_off {int},
  percent_off {int},
  max_uses {int},
  per_user {int} NOT NULL,
  min_amount {int} NOT NULL,
  expires_at {int},
  active {int} NOT NULL,
  uses {int} NOT NULL
) {keyed_table})";

constexpr std::string_view kCouponUses = R"(CREATE TABLE coupon_uses (
  code_and_buyer {key} PRIMARY KEY,
  uses {int} NOT NULL
) {keyed_table})";

void install_catalogue(const Shop& shop, guard::Api& api, store::Jobs& jobs) {
  add_product_routes(api);
  add_coupon_routes(api);
  jobs.on_one_node("report low stock", 1s, [&] { return report_low_stock(shop); });
}

}  // namespace

// Stock and coupon uses are checked with the orders that hold them.
Feature catalogue_feature() {
  return {.schema = {"catalogue", {{kProducts, kCoupons, kCouponUses}}}, .install = install_catalogue};
}

}  // namespace orderonce::shop
