#include "channels/wechat/account.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/crypto.hpp"
#include "core/encoding.hpp"
#include "core/text.hpp"

namespace orderonce::channels::wechat {
namespace {

constexpr std::int64_t kMaxSkewSeconds = 300;
constexpr std::size_t kApiKeySize = 32;
constexpr std::size_t kNonceSize = 12;
constexpr Millis kCertificateLife = 12h;
// Anyone can send a notice under an unknown serial, and must not be able to make us flood the channel.
constexpr Millis kDownloadPause = 5s;

// A serial is a number, which some write with leading zeros.
std::string_view digits_of(std::string_view serial) {
  return serial.substr(std::min(serial.find_first_not_of('0'), serial.size()));
}

std::string read_serial(Settings& settings, const RsaKey& ours) {
  const KeySetting certificate(settings, "certificate");
  const auto serial = settings.optional_text("certificate_serial");
  if (certificate.is_given() == serial.has_value()) {
    settings.reject("certificate_serial", "or certificate_file is required, but not both");
  }
  if (!serial) return certificate.own_certificate(ours).serial;
  if (serial->find_first_not_of("0123456789ABCDEFabcdef") != std::string::npos) {
    settings.reject("certificate_serial", "must be the serial number of your API certificate, in hex");
  }
  return *serial;
}

std::string read_id(Settings& settings, std::string_view name) {
  std::string id = settings.text(name);
  if (percent_encode(id) != id) settings.reject(name, "must hold only letters and digits");
  return id;
}

const json::Value& amounts_in(const json::Value& object) {
  static const json::Value none;
  const json::Value* amounts = object.find("amount");
  return amounts != nullptr ? *amounts : none;
}

}  // namespace

Signers::Signers(Settings& settings, const RsaKey& ours) {
  const KeySetting key(settings, "public_key");
  if (key.is_given() || settings.has("public_key_id")) {
    public_key_ = key.channel_key(ours);
    public_key_id_ = read_id(settings, "public_key_id");
    if (!public_key_id_.starts_with("PUB_KEY_ID_")) settings.reject("public_key_id", "must begin with PUB_KEY_ID_");
  }
  downloads_certificates_ = settings.boolean("platform_certificates", !public_key_);
  if (!downloads_certificates_ && !public_key_) key.reject("is required unless platform_certificates is true");
}

std::optional<RsaKey> Signers::find(std::string_view serial) {
  if (public_key_ && serial == public_key_id_) return public_key_;
  const std::scoped_lock lock(mutex_);
  for (const Certificate& certificate : certificates_) {
    if (equals_ignoring_case(digits_of(certificate.serial), digits_of(serial))) return certificate.key;
  }
  downloaded_at_.reset();
  return std::nullopt;
}

Result<void> Signers::verify(const http::Headers& headers, std::string_view body) {
  const std::string_view timestamp = headers.find("Wechatpay-Timestamp").value_or("");
  const std::int64_t sent_at = parse_integer(timestamp).value_or(0);
  const std::int64_t time = unix_seconds(machine_now());
  if (sent_at <= time - kMaxSkewSeconds || sent_at >= time + kMaxSkewSeconds) {
    return fail(Code::unauthorized, "Wechatpay-Timestamp is missing, or five minutes from this server's clock");
  }
  const auto key = find(headers.find("Wechatpay-Serial").value_or(""));
  if (!key) return fail(Code::unauthorized, "Wechatpay-Serial names no known public key or platform certificate");
  const std::string message =
      fmt::format("{}\n{}\n{}\n", timestamp, headers.find("Wechatpay-Nonce").value_or(""), body);
  if (key->verifies(message, headers.find("Wechatpay-Signature").value_or(""))) return {};
  return fail(Code::unauthorized, "Wechatpay-Signature does not fit");
}

bool Signers::take_turn_to_download() {
  const std::scoped_lock lock(mutex_);
  const auto is_within = [](std::optional<Tick> since, Millis length) { return since && tick() < *since + length; };
  if (!downloads_certificates_ || is_within(downloaded_at_, kCertificateLife) || is_within(tried_at_, kDownloadPause))
    return false;
  tried_at_ = tick();
  return true;
}

void Signers::replace_certificates(std::vector<Certificate> certificates) {
  const std::scoped_lock lock(mutex_);
  certificates_ = std::move(certificates);
  downloaded_at_ = tick();
}

Account::Account(Settings& settings)
    : app_id(read_id(settings, "app_id")),
      mch_id(read_id(settings, "mch_id")),
      api_v3_key(settings.text("api_v3_key")),
      private_key(KeySetting(settings, "private_key").private_key()),
      certificate_serial(read_serial(settings, private_key)),
      signers(settings, private_key),
      link(LinkSettings::read(settings, "https://api.mch.weixin.qq.com")) {
  if (api_v3_key.size() != kApiKeySize) settings.reject("api_v3_key", "must have exactly 32 characters");
  if (link.url.target != "/") settings.reject("base_url", "must have no path");
}

Result<std::string> Account::decrypt(const json::Value* sealed) const {
  if (sealed == nullptr || text_in(*sealed, "nonce").size() != kNonceSize) {
    return fail(Code::invalid_request, "the encrypted part is missing or malformed");
  }
  auto text = open_aes_gcm(api_v3_key, text_in(*sealed, "nonce"), text_in(*sealed, "associated_data"),
                           from_base64(text_in(*sealed, "ciphertext")).value_or(""));
  if (!text) return fail(Code::invalid_request, "it cannot be decrypted; check payments.wechat.api_v3_key");
  return std::move(*text);
}

Result<Trade> Account::read_trade(const json::Value& transaction) const {
  const std::string state = text_in(transaction, "trade_state");
  if (state == "CLOSED" || state == "REVOKED") return Trade{Trade::State::closed};
  if (state != "SUCCESS" && state != "REFUND") return Trade{Trade::State::unpaid};

  Fields fields(transaction);
  Fields amounts(amounts_in(transaction), "amount");
  // `total`, since the channel's own coupons lower `payer_total`.
  PaymentNotice payment{.transaction_id = fields.text("transaction_id"),
                        .amount = amounts.integer("total", {0, kMaxAmount}),
                        .currency = amounts.optional_text("currency").value_or("CNY"),
                        .attempt_no = fields.text("out_trade_no")};
  payment.order_no = order_no_in(payment.attempt_no);
  if (state == "REFUND") payment.fault = "a refund of it has begun at the channel";
  if (text_in(transaction, "appid") != app_id) payment.fault = "it is for another app id";
  if (text_in(transaction, "mchid") != mch_id) payment.fault = "it is for another merchant id";
  for (const Fields* read : {&fields, &amounts}) {
    if (auto checked = read->finish_ignoring_others(); !checked) return fail(checked);
  }
  return Trade{Trade::State::paid, std::move(payment)};
}

Result<RefundNotice> Account::read_refund(const json::Value& refund, std::string_view status_member) const {
  Fields fields(refund);
  RefundNotice notice{.refund_no = fields.text("out_refund_no"),
                      .amount = parse_integer(text_in(amounts_in(refund), "refund")),
                      .cause = fields.text(status_member)};
  if (notice.cause == "SUCCESS") notice.state = RefundState::succeeded;
  if (notice.cause == "CLOSED") notice.state = RefundState::closed;
  if (notice.cause == "ABNORMAL") notice.state = RefundState::stuck;
  // Only notices name the merchant.
  if (fields.optional_text("mchid").value_or(mch_id) != mch_id) notice.fault = "it is for another merchant id";
  if (auto checked = fields.finish_ignoring_others(); !checked) return fail(checked);
  return notice;
}

}  // namespace orderonce::channels::wechat
