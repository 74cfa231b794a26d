#include "channels/alipay/channel.hpp"

#include "channels/alipay/account.hpp"
#include "channels/china.hpp"

namespace orderonce::channels::alipay {
namespace {

class AlipayChannel final : public Channel {
 public:
  explicit AlipayChannel(Settings& settings) : account_(settings) {}

  // The members that are used are ASCII, so a notice in GBK needs no conversion.
  Result<Notice> read_notice(const http::Request& request) const override {
    auto form = verified_form(request.body);
    if (!form) return fail(form);
    const auto member = [&](std::string_view name) { return (*form)[std::string(name)]; };
    // A refund is reported as its trade's status once more. Its result is learnt from the calls instead, because
    // these notices are not promised, and may not name it by our number.
    const bool is_about_refund = from_yuan(member("refund_fee")).value_or(0) != 0;
    if (member("notify_type") != "trade_status_sync" || is_about_refund) return OtherNotice{};

    auto trade = read_trade(member);
    if (!trade) return fail(trade);
    if (trade->state != Trade::State::paid) return OtherNotice{};
    if (member("app_id") != account_.app_id) trade->payment.fault = "it is for another app id";
    if (member("seller_id") != account_.seller_id) trade->payment.fault = "it is for another seller id";
    return trade->payment;
  }

  http::Response acknowledge(NoticeResult /*result*/) const override {
    return http::typed_response(200, "text/plain", "success");
  }

  Method read_method(Fields& body) const override {
    Method method{.name = body.optional_text("method").value_or("page")};
    if (method.name != "page" && method.name != "wap" && method.name != "precreate") {
      body.reject("method", "must be one of page, wap, precreate");
    }
    return method;
  }

  std::shared_ptr<Provider> connect() override { return make_provider(account_); }

 private:
  Result<Form> verified_form(std::string_view body) const {
    Form form;
    for (const auto& [name, value] : http::Parameters(body)) {
      if (!form.emplace(name, value).second) return fail(Code::unauthorized, "a field is given twice");
    }
    const auto signature = form.extract("sign");
    const auto type = form.extract("sign_type");
    if (signature.empty() || type.empty() || type.mapped() != "RSA2" ||
        !account_.alipay_key.verifies(text_to_sign(form), signature.mapped())) {
      return fail(Code::unauthorized, "sign is not Alipay's RSA2 signature of these fields");
    }
    return form;
  }

  Account account_;
};

}  // namespace

std::shared_ptr<Channel> make_channel(Settings settings) { return std::make_shared<AlipayChannel>(settings); }

}  // namespace orderonce::channels::alipay
