#include <fmt/core.h>

#include <algorithm>

#include "channels/standard_webhooks.hpp"
#include "core/text.hpp"
#include "events/transport.hpp"
#include "http/client.hpp"

namespace orderonce::events {
namespace {

using Kind = Outcome::Kind;

constexpr std::int64_t kUsualConcurrency = 16;
constexpr std::int64_t kMaxRetryAfterSeconds = 300;

Outcome outcome_of(const http::Response& response) {
  const int status = response.status;
  if (status / 100 == 2) return {};
  Outcome outcome{Kind::refused,
                  fmt::format("HTTP {}{}", status, status / 100 == 3 ? "; redirects are not followed" : "")};
  // These speak of the receiver, not of the event.
  if (status == 410 || status == 429 || (status >= 502 && status <= 504)) {
    const std::int64_t asked = parse_integer(response.headers.find("Retry-After").value_or("")).value_or(0);
    outcome.kind = Kind::unanswered;
    outcome.retry_after = std::chrono::seconds(std::clamp<std::int64_t>(asked, 0, kMaxRetryAfterSeconds));
  }
  return outcome;
}

class Webhook final : public Transport {
 public:
  Webhook(http::Client::Options options, channels::WebhookSecret secret, Millis timeout)
      : client_(std::move(options)), secret_(std::move(secret)), timeout_(timeout) {}

  Task<std::vector<Outcome>> send(std::span<const Message> messages) override {
    std::vector<Outcome> outcomes;
    for (const Message& message : messages) {
      const auto answer = co_await client_.send(request_for(message), timeout_);
      outcomes.push_back(
          answer ? outcome_of(*answer)
                 : Outcome{answer.error().was_sent ? Kind::unanswered : Kind::unreachable, answer.error().cause});
    }
    co_return outcomes;
  }

 private:
  http::Request request_for(const Message& message) const {
    http::Request request{.method = "POST", .target = client_.url().target, .body = message.body()};
    const std::string timestamp = std::to_string(unix_seconds(machine_now()));
    request.headers.add("Content-Type", "application/json");
    request.headers.add("User-Agent", "orderonce");
    request.headers.add("webhook-id", message.id);
    request.headers.add("webhook-timestamp", timestamp);
    request.headers.add("webhook-signature", secret_.sign(message.id, timestamp, request.body));
    return request;
  }

  http::Client client_;
  channels::WebhookSecret secret_;
  Millis timeout_;
};

}  // namespace

ReceiverSettings read_webhook(Settings settings) {
  const std::string address = settings.text("url");
  const auto url = http::Url::parse(address);
  if (!url) settings.reject("url", "must look like https://shop.example/hooks/orders, with no user or password");
  ReceiverSettings receiver = ReceiverSettings::read(settings, ReceiverKind::webhook, address);
  receiver.host = url->endpoint.text();
  receiver.calls_at_once = static_cast<std::size_t>(settings.integer("concurrency", kUsualConcurrency, {1, 1024}));
  receiver.open = [options = http::Client::Options{.url = *url, .ca_file = settings.text("tls_ca", "")},
                   secret = channels::WebhookSecret::read(settings, address),
                   timeout = ReceiverSettings::read_timeout(settings)] {
    return std::make_unique<Webhook>(options, secret, timeout);
  };
  return receiver;
}

}  // namespace orderonce::events
