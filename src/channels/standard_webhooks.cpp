#include "channels/standard_webhooks.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/encoding.hpp"
#include "core/text.hpp"

namespace orderonce::channels {
namespace {

constexpr std::string_view kPrefix = "whsec_";
constexpr std::size_t kMinKeySize = 24;
constexpr std::int64_t kToleranceSeconds = 300;

std::optional<std::string> read_key(Settings& settings, std::string_view name) {
  const auto text = settings.optional_text(name);
  if (!text) return std::nullopt;
  auto key = text->starts_with(kPrefix) ? from_base64(std::string_view(*text).substr(kPrefix.size())) : std::nullopt;
  if (!key || key->size() < kMinKeySize) {
    settings.reject(name,
                    "must be whsec_ and at least 24 random bytes in base64; make one with: "
                    "echo whsec_$(openssl rand -base64 32)");
  }
  return key;
}

std::string signature_by(const Secret::Value& key, std::string_view id, std::string_view timestamp,
                         std::string_view body) {
  return "v1," + to_base64(key.mac.sign(fmt::format("{}.{}.{}", id, timestamp, body)));
}

}  // namespace

WebhookSecret WebhookSecret::read(Settings& settings, std::string peer) {
  Secret keys = settings.secret("secret", read_key, std::move(peer));
  if (!keys.is_set()) settings.reject("secret", "is required");
  return WebhookSecret(std::move(keys));
}

std::string WebhookSecret::sign(std::string_view id, std::string_view timestamp, std::string_view body) const {
  std::string signatures;
  for (const Secret::Value& key : keys_.values()) {
    signatures.append(signatures.empty() ? "" : " ").append(signature_by(key, id, timestamp, body));
  }
  return signatures;
}

Result<void> WebhookSecret::verify(const http::Request& request, Instant time) const {
  const auto id = request.headers.find("webhook-id");
  const auto timestamp = request.headers.find("webhook-timestamp");
  const auto signatures = request.headers.find("webhook-signature");
  if (!id || !timestamp || !signatures) {
    return fail(Code::unauthorized, "a notice needs the headers webhook-id, webhook-timestamp and webhook-signature");
  }
  const std::int64_t sent_at = parse_integer(*timestamp).value_or(0);
  if (sent_at < unix_seconds(time) - kToleranceSeconds || sent_at > unix_seconds(time) + kToleranceSeconds) {
    return fail(Code::unauthorized, "webhook-timestamp must be in Unix seconds, within five minutes of now");
  }
  const bool is_signed = keys_.any([&](const Secret::Value& key) {
    const std::string expected = signature_by(key, *id, *timestamp, request.body);
    return std::ranges::any_of(split(*signatures, ' '), [&](auto given) { return secrets_equal(given, expected); });
  });
  if (!is_signed) return fail(Code::unauthorized, "webhook-signature does not match");
  return {};
}

}  // namespace orderonce::channels
