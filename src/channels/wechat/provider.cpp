#include <fmt/core.h>

#include <algorithm>

#include "channels/china.hpp"
#include "channels/wechat/account.hpp"
#include "core/crypto.hpp"
#include "core/encoding.hpp"
#include "core/json_writer.hpp"

namespace orderonce::channels::wechat {
namespace {

constexpr std::string_view kTrades = "/v3/pay/transactions";
constexpr std::string_view kRefunds = "/v3/refund/domestic/refunds";

std::string new_nonce() { return to_hex(random_bytes(16)); }

class WechatProvider final : public Provider {
 public:
  explicit WechatProvider(Account& account) : account_(account), link_("wechat", account.link) {}

  Task<Result<std::string>> create(const Charge& charge) override {
    const bool is_jsapi = charge.method.name == "jsapi";
    json::Writer body = json::object();
    body.field("appid", account_.app_id)
        .field("mchid", account_.mch_id)
        .field("description", charge.subject)
        .field("out_trade_no", charge.attempt_no)
        .field("time_expire", china_time(charge.expires_at, 'T') + "+08:00")
        .field("notify_url", account_.link.notify_url);
    body.name("amount").begin_object().field("total", charge.amount).field("currency", "CNY").end_object();
    if (is_jsapi) body.name("payer").begin_object().field("openid", charge.method.payer).end_object();

    const auto answer = co_await call(fmt::format("{}/{}", kTrades, charge.method.name), body.end_object().take());
    if (!answer) co_return fail(answer);
    if (!answer->refusal.empty()) co_return link_.refused(*answer);
    const std::string handle = text_in(answer->body, is_jsapi ? "prepay_id" : "code_url");
    if (handle.empty()) co_return link_.unavailable("the answer does not say how to pay");
    co_return is_jsapi ? payment_parameters(handle) : json::object().field("qr_code", handle).end_object().take();
  }

  Task<Result<Trade>> query(const std::string& attempt_no) override {
    const auto answer = co_await call(fmt::format("{}/out-trade-no/{}?mchid={}", kTrades, attempt_no, account_.mch_id));
    if (!answer) co_return fail(answer);
    if (answer->refusal == "ORDER_NOT_EXIST") co_return Trade{};
    if (!answer->refusal.empty()) co_return link_.refused(*answer);
    if (text_in(answer->body, "out_trade_no") != attempt_no) co_return link_.unavailable("it is about another trade");
    co_return account_.read_trade(answer->body);
  }

  Task<Result<void>> close(const std::string& attempt_no) override {
    const auto answer = co_await call(fmt::format("{}/out-trade-no/{}/close", kTrades, attempt_no),
                                      json::object().field("mchid", account_.mch_id).end_object().take());
    if (!answer) co_return fail(answer);
    if (!answer->refusal.empty()) co_return fail(Code::channel_refused, answer->cause());
    co_return {};
  }

  Task<Result<RefundNotice>> refund(const Payout& payout) override {
    json::Writer body = json::object();
    body.field("transaction_id", payout.transaction_id)
        .field("out_refund_no", payout.refund_no)
        .field("notify_url", account_.link.notify_url);
    body.name("amount").begin_object().field("refund", payout.amount).field("total", payout.paid);
    const auto answer =
        co_await call(std::string(kRefunds), body.field("currency", "CNY").end_object().end_object().take());
    if (!answer) co_return fail(answer);
    if (answer->refusal.empty()) co_return read_refund(*answer, payout);
    co_return RefundNotice{.refund_no = payout.refund_no, .state = RefundState::refused, .cause = answer->cause()};
  }

  Task<Result<std::optional<RefundNotice>>> query_refund(const Payout& payout) override {
    const auto answer = co_await call(fmt::format("{}/{}", kRefunds, payout.refund_no));
    if (!answer) co_return fail(answer);
    if (answer->refusal == "RESOURCE_NOT_EXISTS") co_return std::nullopt;
    if (!answer->refusal.empty()) co_return link_.refused(*answer);
    co_return read_refund(*answer, payout);
  }

  // WeChat Pay's minute, which shrinks only with a `query_after` below the default.
  Millis refund_gap(Millis query_after) const override { return std::min<Millis>(1min, 6 * query_after); }

  // The certificates come encrypted under the APIv3 key, which is what vouches for them.
  Task<Result<void>> refresh_keys() override {
    if (!account_.signers.take_turn_to_download()) co_return {};
    const auto response = co_await link_.send(signed_request("/v3/certificates", ""));
    if (!response) co_return fail(response);
    const json::Value body = json::parse(response->body).value_or(json::Value{});
    const json::Value* entries = body.find("data");
    if (entries == nullptr)
      co_return link_.refused({.refusal = text_in(body, "code"), .message = text_in(body, "message")});

    std::vector<Certificate> certificates;
    for (const json::Value& entry : entries->children) {
      const auto pem = account_.decrypt(entry.find("encrypt_certificate"));
      if (!pem) co_return link_.unavailable("a platform certificate came, but " + pem.error().detail);
      for (Certificate& certificate : Certificate::parse_all(*pem)) certificates.push_back(std::move(certificate));
    }
    if (!certificates.empty()) account_.signers.replace_certificates(std::move(certificates));
    co_return {};
  }

  Millis timeout() const override { return account_.link.timeout; }

 private:
  // A GET if there is no body.
  http::Request signed_request(std::string target, std::string body) const {
    http::Request request{.method = body.empty() ? "GET" : "POST",
                          .target = std::move(target),
                          .headers = {{"Accept", "application/json"}, {"Content-Type", "application/json"}},
                          .body = std::move(body)};
    const std::int64_t time = unix_seconds(machine_now());
    const std::string nonce = new_nonce();
    const std::string signature = account_.private_key.sign(
        fmt::format("{}\n{}\n{}\n{}\n{}\n", request.method, request.target, time, nonce, request.body));
    request.headers.add(
        "Authorization",
        fmt::format(
            R"(WECHATPAY2-SHA256-RSA2048 mchid="{}",nonce_str="{}",timestamp="{}",serial_no="{}",signature="{}")",
            account_.mch_id, nonce, time, account_.certificate_serial, signature));
    if (const std::string& id = account_.signers.public_key_id(); !id.empty())
      request.headers.add("Wechatpay-Serial", id);
    return request;
  }

  Task<Result<Answer>> call(std::string target, std::string body = {}) {
    const auto response = co_await link_.send(signed_request(std::move(target), std::move(body)));
    if (!response) co_return fail(response);
    Answer answer{.body = json::parse(response->body).value_or(json::Value{})};
    if (response->status < 300) {
      const auto verified = account_.signers.verify(response->headers, response->body);
      if (!verified) co_return link_.unavailable(verified.error().detail);
      co_return answer;
    }
    answer.refusal = text_in(answer.body, "code");
    answer.message = text_in(answer.body, "message");
    if (answer.refusal.empty() || answer.refusal == "FREQUENCY_LIMITED" || answer.refusal == "SYSTEM_ERROR" ||
        answer.refusal == "BANK_ERROR") {
      co_return link_.unavailable(fmt::format("status {} {}", response->status, answer.refusal));
    }
    co_return answer;
  }

  Result<RefundNotice> read_refund(const Answer& answer, const Payout& payout) const {
    auto notice = account_.read_refund(answer.body, "status");
    if (!notice || notice->refund_no != payout.refund_no) return link_.unavailable("it is not about this refund");
    return notice;
  }

  // What wx.requestPayment takes. Pages inside WeChat need `appId` too.
  std::string payment_parameters(const std::string& prepay_id) const {
    const std::string time = std::to_string(unix_seconds(machine_now()));
    const std::string nonce = new_nonce();
    const std::string package = "prepay_id=" + prepay_id;
    json::Writer out = json::object();
    out.name("parameters")
        .begin_object()
        .field("appId", account_.app_id)
        .field("timeStamp", time)
        .field("nonceStr", nonce)
        .field("package", package)
        .field("signType", "RSA")
        .field("paySign",
               account_.private_key.sign(fmt::format("{}\n{}\n{}\n{}\n", account_.app_id, time, nonce, package)));
    return out.end_object().end_object().take();
  }

  Account& account_;
  Link link_;
};

}  // namespace

std::shared_ptr<Provider> make_provider(Account& account) { return std::make_shared<WechatProvider>(account); }

}  // namespace orderonce::channels::wechat
