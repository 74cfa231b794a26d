#pragma once

#include "http/cors.hpp"

namespace orderonce::shop {

// For buyers who call from a browser.
struct CheckoutSettings {
  std::string name;
  std::string login_url;
  std::string pay_url;  // the merchant's own cashier, with {order_no} in it
  bool shows_alipay_qr = false;
  http::Origins cors_origins;
  bool is_demo = false;

  static CheckoutSettings read(Settings& settings);
};

}  // namespace orderonce::shop
