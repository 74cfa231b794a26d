#include "channels/rsa.hpp"

#include <openssl/err.h>
#include <openssl/pem.h>

#include <fstream>
#include <sstream>

#include "core/bytes.hpp"
#include "core/encoding.hpp"

namespace orderonce::channels {
namespace {

constexpr int kLeastBits = 2048;

template <auto Free>
struct FreeWith {
  void operator()(auto* object) const { Free(object); }
};
template <class Object, auto Free>
using Owned = std::unique_ptr<Object, FreeWith<Free>>;

// OpenSSL keeps errors by thread, where a later TLS call would take them for its own.
struct ForgetErrors {
  ~ForgetErrors() { ERR_clear_error(); }
};

// The bytes of a pasted key, whatever has become of its armour and line breaks.
std::string der_of(std::string_view text) {
  constexpr std::string_view kDashes = "-----";
  if (const auto begin = text.find("-----BEGIN"); begin != std::string_view::npos) {
    text.remove_prefix(std::min(text.find(kDashes, begin + kDashes.size()), text.size()));
    text.remove_prefix(std::min(kDashes.size(), text.size()));
    text = text.substr(0, text.find(kDashes));
  }
  std::string digits;
  bool is_escaped = false;  // a line break that was left as \n
  for (const char c : text) {
    if (!std::exchange(is_escaped, c == '\\') && c != '\\' && c > ' ' && c <= '~') digits += c;
  }
  return from_base64(digits).value_or("");
}

std::string take_text(char* made) {
  std::string text = made != nullptr ? made : "";
  OPENSSL_free(made);
  return text;
}

std::string alipay_sn_of(const X509& certificate, const BIGNUM& serial) {
  const Owned<BIO, BIO_free> out(BIO_new(BIO_s_mem()));
  constexpr unsigned long kUnescapedInReverse = XN_FLAG_SEP_COMMA_PLUS | XN_FLAG_DN_REV | ASN1_STRFLGS_UTF8_CONVERT;
  X509_NAME_print_ex(out.get(), X509_get_issuer_name(&certificate), 0, kUnescapedInReverse);
  std::string named(BIO_ctrl_pending(out.get()), '\0');
  BIO_read(out.get(), named.data(), static_cast<int>(named.size()));
  named += take_text(BN_bn2dec(&serial));
  std::string digest(16, '\0');
  EVP_Digest(named.data(), named.size(), writable_bytes(digest), nullptr, EVP_md5(), nullptr);
  return to_hex(digest);
}

}  // namespace

std::optional<RsaKey> RsaKey::adopt(EVP_PKEY* key) {
  RsaKey adopted;
  adopted.key_.reset(key, EVP_PKEY_free);
  if (key == nullptr || EVP_PKEY_is_a(key, "RSA") != 1 || EVP_PKEY_get_bits(key) < kLeastBits) return std::nullopt;
  return adopted;
}

std::optional<RsaKey> RsaKey::parse_private(std::string_view text) {
  const ForgetErrors forget;
  const std::string der = der_of(text);
  const unsigned char* next = raw_bytes(der);
  auto key = adopt(d2i_AutoPrivateKey(nullptr, &next, std::ssize(der)));
  if (!key) return std::nullopt;
  // A key with a mistyped character still parses.
  const Owned<EVP_PKEY_CTX, EVP_PKEY_CTX_free> context(EVP_PKEY_CTX_new(key->key_.get(), nullptr));
  return EVP_PKEY_pairwise_check(context.get()) == 1 ? key : std::nullopt;
}

std::optional<RsaKey> RsaKey::parse_public(std::string_view text) {
  const ForgetErrors forget;
  const std::string der = der_of(text);
  const unsigned char* next = raw_bytes(der);
  if (auto key = adopt(d2i_PUBKEY(nullptr, &next, std::ssize(der)))) return key;
  next = raw_bytes(der);
  return adopt(d2i_PublicKey(EVP_PKEY_RSA, nullptr, &next, std::ssize(der)));
}

std::string RsaKey::sign(std::string_view message) const {
  const Owned<EVP_MD_CTX, EVP_MD_CTX_free> context(EVP_MD_CTX_new());
  std::string signature(static_cast<std::size_t>(EVP_PKEY_get_size(key_.get())), '\0');
  std::size_t size = signature.size();
  if (EVP_DigestSignInit(context.get(), nullptr, EVP_sha256(), nullptr, key_.get()) != 1 ||
      EVP_DigestSign(context.get(), writable_bytes(signature), &size, raw_bytes(message), message.size()) != 1) {
    throw std::runtime_error("cannot make an RSA signature");
  }
  return to_base64(signature);
}

bool RsaKey::verifies(std::string_view message, std::string_view signature) const {
  const ForgetErrors forget;
  const std::string bytes = from_base64(signature).value_or("");
  const Owned<EVP_MD_CTX, EVP_MD_CTX_free> context(EVP_MD_CTX_new());
  return EVP_DigestVerifyInit(context.get(), nullptr, EVP_sha256(), nullptr, key_.get()) == 1 &&
         EVP_DigestVerify(context.get(), raw_bytes(bytes), bytes.size(), raw_bytes(message), message.size()) == 1;
}

bool RsaKey::pairs_with(const RsaKey& other) const { return EVP_PKEY_eq(key_.get(), other.key_.get()) == 1; }

std::vector<Certificate> Certificate::parse_all(std::string_view pem) {
  const ForgetErrors forget;
  const Owned<BIO, BIO_free> in(BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())));
  std::vector<Certificate> all;
  while (in) {
    const Owned<X509, X509_free> next(PEM_read_bio_X509(in.get(), nullptr, nullptr, nullptr));
    if (!next) break;
    const Owned<BIGNUM, BN_free> serial(ASN1_INTEGER_to_BN(X509_get0_serialNumber(next.get()), nullptr));
    int signer = NID_undef;
    OBJ_find_sigid_algs(X509_get_signature_nid(next.get()), nullptr, &signer);
    all.push_back({.key = RsaKey::adopt(X509_get_pubkey(next.get())),
                   .serial = take_text(BN_bn2hex(serial.get())),
                   .alipay_sn = alipay_sn_of(*next, *serial),
                   .is_signed_with_rsa = signer == NID_rsaEncryption || signer == NID_rsassaPss});
  }
  return all;
}

KeySetting::KeySetting(Settings& settings, std::string name)
    : settings_(settings), name_(std::move(name)), text_(settings.optional_text(name_)) {
  const auto path = settings.optional_text(name_ + "_file");
  if (!path) return;
  if (text_) reject("is given twice: also as " + name_ + "_file");
  name_ += "_file";
  std::ostringstream content;
  if (!(content << std::ifstream(*path, std::ios::binary).rdbuf()))
    reject("names a file that is empty or cannot be read");
  text_ = content.str();
}

const std::string& KeySetting::text() const {
  if (!text_) reject("is required, or " + name_ + "_file");
  return *text_;
}

RsaKey KeySetting::private_key() const {
  if (const auto key = RsaKey::parse_private(text())) return *key;
  if (RsaKey::parse_public(text())) reject("is a public key, but must be your private key");
  reject("must be a whole, unencrypted RSA private key of at least 2048 bits, as PEM or base64");
}

RsaKey KeySetting::channel_key(const RsaKey& ours) const {
  const auto certificates = Certificate::parse_all(text());
  const auto key = certificates.empty() ? RsaKey::parse_public(text()) : certificates.front().key;
  if (!key) reject("must be the channel's RSA public key of at least 2048 bits, as PEM or base64");
  if (key->pairs_with(ours)) reject("is your own public key, but must be the channel's");
  return *key;
}

Certificate KeySetting::own_certificate(const RsaKey& ours) const {
  Certificate first = certificates().front();
  if (!first.key || !first.key->pairs_with(ours)) reject("is not the certificate of private_key");
  return first;
}

std::vector<Certificate> KeySetting::certificates() const {
  auto all = Certificate::parse_all(text());
  if (all.empty()) reject("must be a certificate in PEM form");
  return all;
}

}  // namespace orderonce::channels
