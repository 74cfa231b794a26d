#include "shop/shop.hpp"

#include <algorithm>

namespace orderonce::shop {

ShopSettings ShopSettings::read(Settings& settings) {
  constexpr Range kCaps{0, 1'000'000};
  ShopSettings shop;
  shop.currency = settings.text("currency", shop.currency);
  if (shop.currency.size() != 3 || !std::ranges::all_of(shop.currency, [](char c) { return c >= 'A' && c <= 'Z'; })) {
    settings.reject("currency", "must be an ISO 4217 code in capitals, such as CNY");
  }
  shop.repeat_window = settings.duration("orders.repeat_window", shop.repeat_window, 0ms);
  shop.pay_within = settings.duration("orders.pay_within", shop.pay_within);
  shop.late_grace = settings.duration("orders.late_grace", shop.late_grace, 0ms);
  shop.accept_within = settings.duration("orders.accept_within", shop.accept_within);
  shop.low_stock = settings.integer("orders.low_stock", shop.low_stock, kCaps);
  shop.unpaid_orders = settings.integer("limits.unpaid_orders", shop.unpaid_orders, kCaps);
  shop.unpaid_per_address = settings.integer("limits.unpaid_per_address", shop.unpaid_per_address, kCaps);
  shop.allows_guests = settings.boolean("checkout.guests", shop.allows_guests);
  shop.checkout = CheckoutSettings::read(settings);
  shop.channels = channels::read_channels(settings);
  if (shop.currency != "CNY" && (shop.channels.contains("wechat") || shop.channels.contains("alipay"))) {
    settings.reject("currency", "must be CNY to take payments through WeChat Pay or Alipay");
  }
  shop.query_after = settings.duration("payments.query_after", shop.query_after);
  shop.refund_overdue = settings.duration("payments.refund_overdue", shop.refund_overdue);
  return shop;
}

}  // namespace orderonce::shop
