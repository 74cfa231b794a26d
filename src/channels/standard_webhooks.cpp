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

}  // namespace

WebhookSecret WebhookSecret::read(Settings& settings, std::string_view name) {
  const std::string text = settings.text(name);
  auto key = text.starts_with(kPrefix) ? from_base64(std::string_view(text).substr(kPrefix.size())) : std::nullopt;
  if (!key || key->size() < kMinKeySize) {
    settings.reject(name,
                    "must be whsec_ and at least 24 random bytes in base64; make one with: "
                    "echo whsec_$(openssl rand -base64 32)");
  }
  return WebhookSecret(std::move(*key));
}

std::string WebhookSecret::sign(std::string_view id, std::string_view timestamp, std::string_view body) const {
  return "v1," + to_base64(mac_.sign(fmt::format("{}.{}.{}", id, timestamp, body)));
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
  const std::string expected = sign(*id, *timestamp, request.body);
  if (std::ranges::none_of(split(*signatures, ' '), [&](auto given) { return secrets_equal(given, expected); })) {
    return fail(Code::unauthorized, "webhook-signature does not match");
  }
  return {};
}

}  // namespace orderonce::channels
