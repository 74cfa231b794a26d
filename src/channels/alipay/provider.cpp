#include <fmt/core.h>

#include "channels/alipay/account.hpp"
#include "channels/china.hpp"
#include "core/encoding.hpp"
#include "core/json_writer.hpp"
#include "core/text.hpp"

namespace orderonce::channels::alipay {
namespace {

constexpr std::string_view kNoSuchTrade = "ACQ.TRADE_NOT_EXIST";

std::string encoded(const Form& form) {
  Form escaped;
  for (const auto& [name, value] : form) escaped[name] = percent_encode(value);
  return text_to_sign(escaped);
}

// An answer is {"..._response": {...}, "sign": "..."}, and the inner object is signed as it was sent. No other
// member holds a brace.
struct Envelope {
  std::string_view inner;
  std::string signature;

  static std::optional<Envelope> open(std::string_view body) {
    const std::size_t begin = body.find('{', body.find('{') + 1);
    const std::size_t end = body.substr(0, body.rfind('}')).rfind('}');
    if (end == std::string_view::npos || begin > end) return std::nullopt;
    const auto outer = json::parse(fmt::format("{}0{}", body.substr(0, begin), body.substr(end + 1)));
    if (!outer) return std::nullopt;
    return Envelope{body.substr(begin, end + 1 - begin), text_in(*outer, "sign")};
  }
};

json::Writer about_trade(const std::string& attempt_no) {
  json::Writer content = json::object();
  content.field("out_trade_no", attempt_no);
  return content;
}

json::Writer about_refund(const Payout& payout) {
  json::Writer content = json::object();
  content.field("trade_no", payout.transaction_id).field("out_request_no", payout.refund_no);
  return content;
}

class AlipayProvider final : public Provider {
 public:
  explicit AlipayProvider(const Account& account) : account_(account), link_("alipay", account.link) {}

  Task<Result<std::string>> create(const Charge& charge) override {
    const std::string& method = charge.method.name;
    json::Writer content = about_trade(charge.attempt_no);
    content.field("total_amount", to_yuan(charge.amount))
        .field("subject", charge.subject)
        .field("time_expire", china_time(charge.expires_at));
    Form form{{"notify_url", account_.link.notify_url}};

    // The browser takes these two to Alipay itself.
    if (method != "precreate") {
      content.field("product_code", method == "wap" ? "QUICK_WAP_WAY" : "FAST_INSTANT_TRADE_PAY");
      if (!account_.return_url.empty()) form["return_url"] = account_.return_url;
      const std::string query = encoded(signed_form(method + ".pay", std::move(content), std::move(form)));
      co_return json::object().field("url", account_.link.base_url + '?' + query).end_object().take();
    }
    content.field("product_code", account_.precreate_product_code);
    const auto answer = co_await call(method, std::move(content), std::move(form));
    if (!answer) co_return fail(answer);
    if (!answer->refusal.empty()) co_return link_.refused(*answer);
    const std::string code = text_in(answer->body, "qr_code");
    if (code.empty()) co_return link_.unavailable("the answer has no qr_code");
    co_return json::object().field("qr_code", code).end_object().take();
  }

  Task<Result<Trade>> query(const std::string& attempt_no) override {
    const auto answer = co_await call("query", about_trade(attempt_no));
    if (!answer) co_return fail(answer);
    if (answer->refusal == kNoSuchTrade) co_return Trade{};
    if (auto agreed = confirm(*answer, "out_trade_no", attempt_no); !agreed) co_return fail(agreed);
    co_return read_trade([&](std::string_view name) { return text_in(answer->body, name); });
  }

  Task<Result<void>> close(const std::string& attempt_no) override {
    const auto answer = co_await call("close", about_trade(attempt_no));
    if (!answer) co_return fail(answer);
    if (!answer->refusal.empty()) co_return fail(Code::channel_refused, answer->cause());
    co_return confirm(*answer, "out_trade_no", attempt_no);
  }

  Task<Result<RefundNotice>> refund(const Payout& payout) override {
    json::Writer content = about_refund(payout);
    content.field("refund_amount", to_yuan(payout.amount));
    const auto answer = co_await call("refund", std::move(content));
    if (!answer) co_return fail(answer);
    if (!answer->refusal.empty()) {
      co_return RefundNotice{.refund_no = payout.refund_no, .state = RefundState::refused, .cause = answer->cause()};
    }
    if (auto agreed = confirm(*answer, "trade_no", payout.transaction_id); !agreed) co_return fail(agreed);
    // A repeat of a refund that was made moves no money, and only a query tells it from one that was not.
    const bool has_moved = text_in(answer->body, "fund_change") == "Y";
    co_return RefundNotice{payout.refund_no, has_moved ? RefundState::succeeded : RefundState::pending};
  }

  Task<Result<std::optional<RefundNotice>>> query_refund(const Payout& payout) override {
    const auto answer = co_await call("fastpay.refund.query", about_refund(payout));
    if (!answer) co_return fail(answer);
    const bool is_absent = answer->refusal.empty() && text_in(answer->body, "refund_status") != "REFUND_SUCCESS";
    if (is_absent || answer->refusal == kNoSuchTrade) co_return std::nullopt;
    if (auto agreed = confirm(*answer, "out_request_no", payout.refund_no); !agreed) co_return fail(agreed);
    co_return RefundNotice{payout.refund_no, RefundState::succeeded, from_yuan(text_in(answer->body, "refund_amount"))};
  }

  Millis timeout() const override { return account_.link.timeout; }

 private:
  Form signed_form(const std::string& method, json::Writer content, Form form) const {
    form.insert({{"app_id", account_.app_id},
                 {"method", "alipay.trade." + method},
                 {"charset", "utf-8"},
                 {"sign_type", "RSA2"},
                 {"timestamp", china_time(machine_now())},
                 {"version", "1.0"},
                 {"biz_content", content.end_object().take()}});
    if (!account_.app_cert_sn.empty()) {
      form.insert({{"app_cert_sn", account_.app_cert_sn}, {"alipay_root_cert_sn", account_.root_cert_sn}});
    }
    form.emplace("sign", account_.private_key.sign(text_to_sign(form)));
    return form;
  }

  Task<Result<Answer>> call(std::string method, json::Writer content, Form extra = {}) {
    Form query = signed_form(method, std::move(content), std::move(extra));
    // The rest goes in the URL, which is the only place where Alipay looks for the charset.
    Form body;
    body.insert(query.extract("biz_content"));
    const auto response =
        co_await link_.send({.method = "POST",
                             .target = account_.link.url.target + '?' + encoded(query),
                             .headers = {{"Content-Type", "application/x-www-form-urlencoded;charset=utf-8"}},
                             .body = encoded(body)});
    if (!response) co_return fail(response);
    co_return read_answer(response->body);
  }

  Result<Answer> read_answer(std::string_view body) const {
    const auto envelope = Envelope::open(body);
    if (!envelope) return link_.unavailable("the answer is not Alipay's JSON");
    // The text of an error may be in GBK, whatever was asked for.
    Answer answer{.body = json::parse(to_valid_utf8(envelope->inner)).value_or(json::Value{})};
    const std::string code = text_in(answer.body, "code");
    if (code != "10000") {
      const std::string sub_code = text_in(answer.body, "sub_code");
      answer.refusal = sub_code.empty() ? "code " + code : sub_code;
      answer.message = text_in(answer.body, "sub_msg");
    }
    if (code.empty() || code == "20000" || code == "40005" || answer.refusal == "ACQ.SYSTEM_ERROR") {
      return link_.unavailable(answer.cause());
    }
    if (account_.alipay_key.verifies(envelope->inner, envelope->signature)) return answer;
    // Faults in our settings come unsigned. They are shown, but decide nothing.
    if (envelope->signature.empty() && !answer.refusal.empty()) return link_.refused(answer);
    return link_.unavailable("its signature does not fit Alipay's public key or certificate in the settings");
  }

  // The signature covers neither the request nor a time, so an answer must name what it is about.
  Result<void> confirm(const Answer& answer, std::string_view member, std::string_view number) const {
    if (!answer.refusal.empty()) return link_.refused(answer);
    if (text_in(answer.body, member) != number) return link_.unavailable(fmt::format("it has another {}", member));
    return {};
  }

  const Account& account_;
  Link link_;
};

}  // namespace

std::shared_ptr<Provider> make_provider(const Account& account) { return std::make_shared<AlipayProvider>(account); }

}  // namespace orderonce::channels::alipay
