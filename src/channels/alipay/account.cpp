#include "channels/alipay/account.hpp"

#include <fmt/core.h>

#include "channels/china.hpp"
#include "core/text.hpp"

namespace orderonce::channels::alipay {
namespace {

RsaKey read_alipay_key(Settings& settings, const RsaKey& ours) {
  const KeySetting key(settings, "alipay_public_key");
  const KeySetting certificate(settings, "alipay_certificate");
  if (key.is_given() == certificate.is_given()) key.reject("or alipay_certificate_file is required, but not both");
  return (key.is_given() ? key : certificate).channel_key(ours);
}

std::string root_sn_of(const KeySetting& bundle) {
  std::string joined;
  for (const Certificate& root : bundle.certificates()) {
    if (root.is_signed_with_rsa) joined.append(joined.empty() ? "" : "_").append(root.alipay_sn);
  }
  if (joined.empty()) bundle.reject("holds no certificate that is signed with RSA");
  return joined;
}

}  // namespace

Account::Account(Settings& settings)
    : app_id(settings.text("app_id")),
      seller_id(settings.text("seller_id")),
      private_key(KeySetting(settings, "private_key").private_key()),
      alipay_key(read_alipay_key(settings, private_key)),
      return_url(settings.text("return_url", "")),
      precreate_product_code(settings.text("precreate_product_code", "QR_CODE_OFFLINE")),
      link(LinkSettings::read(settings, "https://openapi.alipay.com/gateway.do")) {
  // With a wrong one, every payment would be taken and then held as a mismatch.
  if (!seller_id.starts_with("2088") || !parse_integer(seller_id)) {
    settings.reject("seller_id", "must be your Alipay account's number, which begins with 2088");
  }
  if (!return_url.empty() && !http::Url::parse(return_url))
    settings.reject("return_url", "must be an http or https URL");
  const KeySetting own(settings, "app_certificate");
  const KeySetting roots(settings, "root_certificate");
  if (!own.is_given() && !roots.is_given() && !settings.has("alipay_certificate") &&
      !settings.has("alipay_certificate_file")) {
    return;
  }
  app_cert_sn = own.own_certificate(private_key).alipay_sn;
  root_cert_sn = root_sn_of(roots);
}

std::string text_to_sign(const Form& form) {
  std::string text;
  for (const auto& [name, value] : form) text.append(text.empty() ? "" : "&").append(name).append("=").append(value);
  return text;
}

Result<Trade> read_trade(const std::function<std::string(std::string_view)>& member) {
  const std::string status = member("trade_status");
  if (status == "TRADE_CLOSED") return Trade{Trade::State::closed};
  if (status != "TRADE_SUCCESS" && status != "TRADE_FINISHED") return Trade{Trade::State::unpaid};

  const std::string attempt_no = member("out_trade_no");
  const std::string trade_no = member("trade_no");
  // `total_amount`, since the channel's own coupons lower the others.
  const auto amount = from_yuan(member("total_amount"));
  if (!amount || !check_name("out_trade_no", attempt_no) || !check_name("trade_no", trade_no)) {
    return fail(Code::invalid_request, "a paid trade needs out_trade_no, trade_no and total_amount");
  }
  return Trade{Trade::State::paid, {order_no_in(attempt_no), trade_no, *amount, "CNY", attempt_no}};
}

}  // namespace orderonce::channels::alipay
