#include "channels/wechat/channel.hpp"

#include "channels/wechat/account.hpp"

namespace orderonce::channels::wechat {
namespace {

class WechatChannel final : public Channel {
 public:
  explicit WechatChannel(Settings& settings) : account_(settings) {}

  Result<Notice> read_notice(const http::Request& request) const override {
    if (auto verified = account_.signers.verify(request.headers, request.body); !verified) return fail(verified);
    const auto envelope = json::parse(request.body);
    if (!envelope) return fail(envelope);
    const std::string event = text_in(*envelope, "event_type");
    const bool is_refund = event.starts_with("REFUND.");
    if (!is_refund && event != "TRANSACTION.SUCCESS") return OtherNotice{};

    const auto text = account_.decrypt(envelope->find("resource"));
    const auto resource = text ? json::parse(*text) : fail(text);
    if (!resource) return fail(resource);
    if (is_refund) return account_.read_refund(*resource, "refund_status");
    const auto trade = account_.read_trade(*resource);
    if (!trade) return fail(trade);
    return trade->state == Trade::State::paid ? Notice(trade->payment) : OtherNotice{};
  }

  http::Response acknowledge(NoticeResult /*result*/) const override { return {.status = 204}; }

  Method read_method(Fields& body) const override {
    Method method{.name = body.optional_text("method").value_or("native")};
    if (method.name != "native" && method.name != "jsapi") body.reject("method", "must be one of native, jsapi");
    if (method.name == "jsapi") method.payer = body.text("openid");
    return method;
  }

  std::shared_ptr<Provider> connect() override { return make_provider(account_); }

 private:
  mutable Account account_;  // a notice under an unknown serial asks for new certificates
};

}  // namespace

std::shared_ptr<Channel> make_channel(Settings settings) { return std::make_shared<WechatChannel>(settings); }

}  // namespace orderonce::channels::wechat
