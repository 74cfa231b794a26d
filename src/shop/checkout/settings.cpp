#include "shop/checkout/settings.hpp"

namespace orderonce::shop {
namespace {

// The page sends buyers there, so it must not be a script.
std::string read_web_address(Settings& settings, std::string_view name) {
  std::string url = settings.text(name, "");
  const std::string origin = http::origin_of(url);
  if (!url.empty() && !origin.starts_with("https://") && !origin.starts_with("http://")) {
    settings.reject(name, "must be an http or https URL");
  }
  return url;
}

}  // namespace

CheckoutSettings CheckoutSettings::read(Settings& settings) {
  CheckoutSettings checkout{.name = settings.text("checkout.name", ""),
                            .login_url = read_web_address(settings, "checkout.login_url"),
                            .pay_url = read_web_address(settings, "checkout.pay_url"),
                            .shows_alipay_qr = settings.boolean("checkout.alipay_qr", false),
                            .cors_origins = http::read_origins(settings, "checkout.cors_origins")};
  if (!checkout.pay_url.empty()) {
    if (!checkout.pay_url.contains("{order_no}")) settings.reject("checkout.pay_url", "must hold {order_no}");
    if (!settings.has("payments.signed"))
      settings.reject("checkout.pay_url", "needs [payments.signed], through which that page's payments are reported");
  }
  return checkout;
}

}  // namespace orderonce::shop
