// The signatures are checked with OpenSSL directly. Debian's JWT libraries take a key only as PEM text and decode it
// for each token, which takes twenty times as long as the check.
#include "http/jwt.hpp"

#include <fmt/core.h>
#include <openssl/ec.h>
#include <openssl/err.h>
#include <openssl/hmac.h>
#include <openssl/pem.h>

#include <algorithm>
#include <charconv>
#include <memory>

#include "core/bytes.hpp"
#include "core/encoding.hpp"
#include "core/text.hpp"
#include "core/time.hpp"

namespace orderonce::http {
namespace {

using Type = json::Value::Type;

// The login server's clock may be a little ahead of ours.
constexpr double kEarlySeconds = 60;
// The header is read before anything is known to be signed.
constexpr std::size_t kMaxHeaderValues = 100;

std::string from_base64url(std::string_view part) {
  std::string text(part);
  for (char& digit : text) {
    if (digit == '-' || digit == '_') digit = digit == '-' ? '+' : '/';
  }
  text.append((4 - (text.size() % 4)) % 4, '=');
  return from_base64(text).value_or("");
}

// Of members that share a name the last one counts, as RFC 7519 has it.
const json::Value* member_of(const json::Value& object, std::string_view name) {
  const auto found = std::ranges::find(object.children.rbegin(), object.children.rend(), name, &json::Value::name);
  return object.type == Type::object && found != object.children.rend() ? &*found : nullptr;
}

// Empty if the header names none, or demands an extension.
std::string algorithm_in(std::string_view encoded_header) {
  const auto header = json::parse(from_base64url(encoded_header), kMaxHeaderValues);
  const json::Value* algorithm = header && member_of(*header, "crit") == nullptr ? member_of(*header, "alg") : nullptr;
  return algorithm != nullptr ? algorithm->text : "";
}

// Null unless the algorithm is of that family, such as "RS".
const EVP_MD* hash_of(std::string_view algorithm, std::string_view family) {
  if (!algorithm.starts_with(family)) return nullptr;
  algorithm.remove_prefix(family.size());
  if (algorithm == "256") return EVP_sha256();
  if (algorithm == "384") return EVP_sha384();
  return algorithm == "512" ? EVP_sha512() : nullptr;
}

std::string hmac(const EVP_MD* hash, const Secret::Value& key, std::string_view text) {
  if (hash == EVP_sha256()) return key.mac.sign(text);
  std::string signature(static_cast<std::size_t>(EVP_MD_get_size(hash)), '\0');
  if (HMAC(hash, key.bytes.data(), static_cast<int>(key.bytes.size()), raw_bytes(text), text.size(),
           writable_bytes(signature), nullptr) == nullptr) {
    throw std::runtime_error("cannot make an HMAC");
  }
  return signature;
}

// A JWT has the two numbers of an ECDSA signature side by side, and OpenSSL wants them in DER.
std::string ecdsa_as_der(std::string_view signature) {
  const int half = static_cast<int>(signature.size() / 2);
  const std::unique_ptr<ECDSA_SIG, decltype(&ECDSA_SIG_free)> numbers(ECDSA_SIG_new(), ECDSA_SIG_free);
  ECDSA_SIG_set0(numbers.get(), BN_bin2bn(raw_bytes(signature), half, nullptr),
                 BN_bin2bn(raw_bytes(signature) + half, half, nullptr));
  std::string der(static_cast<std::size_t>(i2d_ECDSA_SIG(numbers.get(), nullptr)), '\0');
  unsigned char* out = writable_bytes(der);
  i2d_ECDSA_SIG(numbers.get(), &out);
  return der;
}

bool verifies(EVP_PKEY* key, const EVP_MD* hash, std::string_view text, std::string_view signature) {
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  const bool fits =
      hash != nullptr && EVP_DigestVerifyInit(context.get(), nullptr, hash, nullptr, key) == 1 &&
      EVP_DigestVerify(context.get(), raw_bytes(signature), signature.size(), raw_bytes(text), text.size()) == 1;
  // OpenSSL keeps errors by thread, where a later TLS call would take them for its own.
  if (!fits) ERR_clear_error();
  return fits;
}

std::optional<double> seconds_in(const json::Value* claim) {
  if (claim == nullptr || claim->type != Type::number) return std::nullopt;
  double seconds = 0;
  const std::string_view text = claim->text;
  std::from_chars(text.begin(), text.end(), seconds);
  return seconds;
}

bool names_audience(const json::Value* claim, std::string_view audience) {
  const auto is_ours = [&](const json::Value& one) { return one.type == Type::string && one.text == audience; };
  return claim != nullptr &&
         (claim->type == Type::array ? std::ranges::any_of(claim->children, is_ours) : is_ours(*claim));
}

}  // namespace

JwtVerifier JwtVerifier::with_secret(Secret secret) {
  return JwtVerifier(
      [secret = std::move(secret)](std::string_view algorithm, std::string_view text, std::string_view signature) {
        const EVP_MD* hash = hash_of(algorithm, "HS");
        return hash != nullptr &&
               secret.any([&](const Secret::Value& key) { return secrets_equal(signature, hmac(hash, key, text)); });
      });
}

std::optional<JwtVerifier> JwtVerifier::with_public_key(std::string_view pem) {
  const std::unique_ptr<BIO, decltype(&BIO_free)> in(BIO_new_mem_buf(pem.begin(), static_cast<int>(pem.size())),
                                                     BIO_free);
  const std::shared_ptr<EVP_PKEY> key(in ? PEM_read_bio_PUBKEY(in.get(), nullptr, nullptr, nullptr) : nullptr,
                                      EVP_PKEY_free);
  ERR_clear_error();
  if (!key) return std::nullopt;
  if (EVP_PKEY_is_a(key.get(), "RSA") == 1) {
    return JwtVerifier([key](std::string_view algorithm, std::string_view text, std::string_view signature) {
      return verifies(key.get(), hash_of(algorithm, "RS"), text, signature);
    });
  }
  if (EVP_PKEY_is_a(key.get(), "EC") != 1) return std::nullopt;
  const auto size = static_cast<std::size_t>(EVP_PKEY_get_bits(key.get()) + 7) / 8 * 2;
  return JwtVerifier([key, size](std::string_view algorithm, std::string_view text, std::string_view signature) {
    return signature.size() == size && verifies(key.get(), hash_of(algorithm, "ES"), text, ecdsa_as_der(signature));
  });
}

Result<std::string> JwtVerifier::claim(std::string_view token, std::string_view name) const {
  std::string_view signature = token;
  const std::string_view header = take_until(signature, '.');
  const std::string_view payload = take_until(signature, '.');
  if (signature.empty() || !is_signed_(algorithm_in(header), token.substr(0, header.size() + 1 + payload.size()),
                                       from_base64url(signature))) {
    return fail(Code::unauthorized, "the bearer token is neither a known key nor a well-signed JWT");
  }

  const auto claims = json::parse(from_base64url(payload));
  if (!claims) return fail(Code::unauthorized, "the JWT's claims cannot be read");
  const auto time = static_cast<double>(unix_seconds(machine_now()));
  const auto expiry = seconds_in(member_of(*claims, "exp"));
  if (!expiry) return fail(Code::unauthorized, "the JWT has no exp");
  if (*expiry <= time) return fail(Code::unauthorized, "the JWT has expired");
  if (seconds_in(member_of(*claims, "nbf")).value_or(0) > time + kEarlySeconds) {
    return fail(Code::unauthorized, "the JWT is not valid yet");
  }
  if (!audience_.empty() && !names_audience(member_of(*claims, "aud"), audience_)) {
    return fail(Code::unauthorized, "the JWT's aud does not name this service");
  }
  const json::Value* value = member_of(*claims, name);
  if (value == nullptr || (value->type != Type::string && value->type != Type::number) || value->text.empty()) {
    return fail(Code::unauthorized, fmt::format("the JWT has no {}", name));
  }
  return value->text;
}

}  // namespace orderonce::http
