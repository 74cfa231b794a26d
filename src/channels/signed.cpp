#include "channels/signed.hpp"

#include "channels/standard_webhooks.hpp"
#include "core/json_writer.hpp"

namespace orderonce::channels {
namespace {

Result<Notice> read_data(std::string_view type, const json::Value& data, std::string_view message_id) {
  Fields fields(data, "data");
  Notice notice;
  if (type == "payment.succeeded") {
    notice = PaymentNotice{.order_no = fields.text("order_no"),
                           .transaction_id = fields.text("transaction_id"),
                           .amount = fields.integer("amount", {0, kMaxAmount}),
                           .currency = fields.text("currency")};
  } else if (type == "refund.succeeded" || type == "refund.failed") {
    notice = RefundNotice{.refund_no = fields.text("refund_no"),
                          .state = type == "refund.succeeded" ? RefundState::succeeded : RefundState::refused,
                          .message_id = std::string(message_id)};
  } else {
    return notice;
  }
  // Money has moved, so an extra member is no reason to leave it unrecorded.
  if (auto checked = fields.finish_ignoring_others(); !checked) return fail(checked);
  return notice;
}

class SignedChannel final : public Channel {
 public:
  explicit SignedChannel(WebhookSecret secret) : secret_(std::move(secret)) {}

  Result<Notice> read_notice(const http::Request& request) const override {
    if (auto verified = secret_.verify(request, machine_now()); !verified) return fail(verified);
    const auto body = json::parse(request.body);
    if (!body) return fail(body);
    Fields fields(*body);
    const std::string type = fields.text("type");
    const json::Value* data = fields.optional_value("data");
    if (auto checked = fields.finish_ignoring_others(); !checked) return fail(checked);
    const std::string_view id = request.headers.find("webhook-id").value_or("");
    return data != nullptr ? read_data(type, *data, id) : read_data(type, {}, id);
  }

  http::Response acknowledge(NoticeResult result) const override {
    return http::json_response(200, json::object().field("result", result).end_object().take());
  }

 private:
  WebhookSecret secret_;
};

}  // namespace

std::shared_ptr<Channel> make_signed_channel(Settings settings) {
  return std::make_shared<SignedChannel>(WebhookSecret::read(settings));
}

}  // namespace orderonce::channels
