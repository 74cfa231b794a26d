#include "fuzz/notices.hpp"

#include <fmt/core.h>
#include <openssl/evp.h>
#include <openssl/rsa.h>
#include <openssl/x509.h>

#include "channels/alipay/account.hpp"
#include "channels/china.hpp"
#include "core/bytes.hpp"
#include "core/crypto.hpp"
#include "core/encoding.hpp"
#include "core/json_writer.hpp"
#include "core/text.hpp"

namespace orderonce::fuzz {
namespace {

using channels::Notice;
using channels::PaymentNotice;
using channels::RefundNotice;

constexpr std::string_view kSharedKey = "0123456789abcdef0123456789abcdef";
constexpr std::string_view kNonce = "twelve bytes";

struct KeyPair {
  std::string private_key;
  std::string public_key;

  KeyPair() {
    const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key(EVP_RSA_gen(2048), EVP_PKEY_free);
    const auto written_by = [&](auto write) {
      std::string der(static_cast<std::size_t>(write(key.get(), nullptr)), '\0');
      unsigned char* next = writable_bytes(der);
      write(key.get(), &next);
      return to_base64(der);
    };
    private_key = written_by(i2d_PrivateKey);
    public_key = written_by(i2d_PUBKEY);
  }
};

// A shop's channels, and the key that they sign with. Nothing is connected to.
struct Counterpart {
  channels::Channels channels;
  std::optional<channels::RsaKey> key;

  Counterpart() {
    const KeyPair ours;
    const KeyPair theirs;
    const std::string common =
        fmt::format(R"("app_id":"app","private_key":"{}","notify_url":"https://shop.example/n")", ours.private_key);
    const auto file = json::parse(fmt::format(
        R"({{"payments":{{"signed":{{"secret":"whsec_{0}"}},
            "alipay":{{{1},"seller_id":"20881","alipay_public_key":"{2}"}},
            "wechat":{{{1},"mch_id":"1","api_v3_key":"{3}","certificate_serial":"AB","public_key":"{2}",
                       "public_key_id":"PUB_KEY_ID_1"}}}}}})",
        to_base64(kSharedKey), common, theirs.public_key, kSharedKey));
    Settings settings(file.value(), {});
    channels = channels::read_channels(settings);
    key = channels::RsaKey::parse_private(theirs.private_key);
  }
};

const Counterpart& counterpart() {
  static const Counterpart made;
  return made;
}

// Nothing unless it is about a payment or a refund.
std::optional<Notice> read_signed(const std::string& name, http::Request request) {
  const channels::Channel& channel = *counterpart().channels.at(name);
  const auto notice = channel.read_notice(request);
  require(accepted(notice) || notice.error().code != Code::unauthorized, "a good signature is taken");
  request.body += "&x=1";
  const auto forged = channel.read_notice(request);
  require(!forged && forged.error().code == Code::unauthorized, "a changed notice is refused");
  if (!notice || std::holds_alternative<channels::OtherNotice>(*notice)) return std::nullopt;

  if (const auto* payment = std::get_if<PaymentNotice>(&*notice)) {
    require(payment->amount >= 0 && payment->amount <= kMaxAmount, "a payment's amount is within the limit");
    require(check_name("", payment->transaction_id) && check_name("", payment->currency) &&
                payment->order_no.size() <= kMaxNameSize && is_printable(payment->order_no + payment->attempt_no),
            "a payment's names fit their columns");
  } else {
    const auto& refund = std::get<RefundNotice>(*notice);
    require(check_name("", refund.refund_no) && is_printable(refund.cause), "a refund's names fit their columns");
  }
  return *notice;
}

// A notice in JSON must give the amount that stands at `outer`.`inner`.
void check_amount_in(const Notice& notice, std::string_view body, std::string_view outer, std::string_view inner) {
  const auto* payment = std::get_if<PaymentNotice>(&notice);
  if (payment == nullptr) return;
  const json::Value document = json::parse(body).value();
  require(std::stod(document.find(outer)->find(inner)->text) == static_cast<double>(payment->amount),
          "the amount is the one that was signed");
}

bool check_signed_notice(std::string_view body) {
  static const Mac mac{std::string(kSharedKey)};
  const std::string time = std::to_string(unix_seconds(now()));
  const std::string signature = "v1,x v1," + to_base64(mac.sign(fmt::format("m.{}.{}", time, body)));
  const auto notice = read_signed(
      "signed", {.headers = {{"webhook-id", "m"}, {"webhook-timestamp", time}, {"webhook-signature", signature}},
                 .body = std::string(body)});
  if (notice) check_amount_in(*notice, body, "data", "amount");
  return notice.has_value();
}

bool check_alipay_notice(std::string_view body) {
  channels::alipay::Form form;
  for (const auto& [name, value] : http::Parameters(body)) {
    if (name == "sign" || name == "sign_type" || !form.emplace(name, value).second) {
      require(!counterpart().channels.at("alipay")->read_notice({.body = std::string(body)}), "it is not signed");
      return false;
    }
  }
  const std::string signature = percent_encode(counterpart().key->sign(channels::alipay::text_to_sign(form)));
  const auto notice = read_signed("alipay", {.body = fmt::format("sign_type=RSA2&{}&sign={}", body, signature)});
  if (!notice) return false;
  const auto& payment = std::get<PaymentNotice>(*notice);
  require(channels::from_yuan(form["total_amount"]) == payment.amount, "the amount is the one that was signed");
  require(payment.fault.empty() == (form["app_id"] == "app" && form["seller_id"] == "20881"), "it pays only this shop");
  return true;
}

// `Sealer` draws its own nonce, and WeChat Pay's is text.
std::string sealed_for_wechat(std::string_view text) {
  constexpr int kTagSize = 16;
  const std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> cipher(EVP_CIPHER_CTX_new(),
                                                                               EVP_CIPHER_CTX_free);
  std::string sealed(text.size() + kTagSize, '\0');
  int size = 0;
  EVP_EncryptInit(cipher.get(), EVP_aes_256_gcm(), raw_bytes(kSharedKey), raw_bytes(kNonce));
  EVP_EncryptUpdate(cipher.get(), writable_bytes(sealed), &size, raw_bytes(text), static_cast<int>(text.size()));
  EVP_EncryptFinal(cipher.get(), writable_bytes(sealed) + text.size(), &size);
  EVP_CIPHER_CTX_ctrl(cipher.get(), EVP_CTRL_AEAD_GET_TAG, kTagSize, writable_bytes(sealed) + text.size());
  return to_base64(sealed);
}

// The envelope, with a $ where the ciphertext goes, a line break, and what is encrypted.
bool check_wechat_notice(std::string_view resource) {
  std::string body(take_until(resource, '\n'));
  if (const auto mark = body.find('$'); mark != std::string::npos) body.replace(mark, 1, sealed_for_wechat(resource));
  const std::string time = std::to_string(unix_seconds(now()));
  const std::string signature = counterpart().key->sign(fmt::format("{}\nn\n{}\n", time, body));
  const auto notice = read_signed("wechat", {.headers = {{"Wechatpay-Timestamp", time},
                                                         {"Wechatpay-Nonce", "n"},
                                                         {"Wechatpay-Serial", "PUB_KEY_ID_1"},
                                                         {"Wechatpay-Signature", signature}},
                                             .body = body});
  if (notice) check_amount_in(*notice, resource, "amount", "total");
  return notice.has_value();
}

std::string wechat_seed(std::string_view event, std::string_view resource) {
  return fmt::format(R"({{"event_type":"{}","resource":{{"nonce":"{}","ciphertext":"$"}}}}{}{})", event, kNonce, '\n',
                     resource);
}

}  // namespace

Target notice_parsers() {
  return {
      {"signed notices",
       check_signed_notice,
       {R"({"type":"payment.succeeded","data":{"order_no":"A","transaction_id":"T","amount":990,"currency":"CNY"}})",
        R"({"type":"refund.failed","data":{"refund_no":"R"}})"}},
      {"Alipay notices",
       check_alipay_notice,
       {"notify_type=trade_status_sync&trade_status=TRADE_SUCCESS&app_id=app&seller_id=20881&out_trade_no=A_1"
        "&trade_no=2027&total_amount=9.90&refund_fee=0.00&subject=%D4%C2+%BF%A8"}},
      {"WeChat Pay notices",
       check_wechat_notice,
       {wechat_seed("TRANSACTION.SUCCESS", R"({"trade_state":"SUCCESS","appid":"app","mchid":"1","out_trade_no":"A_1",)"
                                           R"("transaction_id":"42","amount":{"total":990,"currency":"CNY"}})"),
        wechat_seed("REFUND.CLOSED",
                    R"({"out_refund_no":"R","refund_status":"CLOSED","mchid":"1","amount":{"refund":990}})")}},
  };
}

}  // namespace orderonce::fuzz
