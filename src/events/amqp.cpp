#include <fmt/core.h>

#include "core/workers.hpp"
#include "events/amqp_connection.hpp"
#include "http/stream.hpp"

namespace orderonce::events {
namespace {

constexpr std::uint16_t kPlainPort = 5672;
constexpr std::uint16_t kTlsPort = 5671;
constexpr std::size_t kMaxExchangeName = 255;
// They share one wait for the broker's disk.
constexpr std::size_t kConfirmedAtOnce = 2048;
// A firewall may forget an idle connection, and tell neither end.
constexpr Millis kIdleTime = 60s;

// Takes one call at a time, and blocks only its own thread.
class AmqpPublisher final : public Transport {
 public:
  explicit AmqpPublisher(AmqpSettings settings) : settings_(std::move(settings)) {
    // So that an unreadable file stops the start.
    if (!settings_.tls_ca.empty()) http::trust_certificates(settings_.tls_ca);
  }
  ~AmqpPublisher() override {
    if (connection_) connection_->say_goodbye();
  }

  Task<std::vector<Outcome>> send(std::span<const Message> messages) override {
    std::vector<std::optional<Outcome>> confirmed(messages.size());
    Outcome failure{Outcome::Kind::unreachable};
    bool is_late = false;
    try {
      (co_await thread_.run([&] { connect(); })).value();
      failure.kind = Outcome::Kind::unanswered;
      const auto deadline = Loop::current().after(settings_.timeout, [&] {
        is_late = true;
        connection_->interrupt();
      });
      (co_await thread_.run([&] { connection_->publish(messages, confirmed); })).value();
      used_at_ = tick();
    } catch (const AmqpError& error) {
      failure.cause = is_late ? "the broker did not confirm in time" : error.what();
      connection_.reset();
    }
    std::vector<Outcome> outcomes;
    outcomes.reserve(confirmed.size());
    for (const auto& outcome : confirmed) outcomes.push_back(outcome.value_or(failure));
    co_return outcomes;
  }

 private:
  void connect() {
    if (connection_ && connection_->is_quiet()) {
      if (tick() < used_at_ + kIdleTime) return;
      connection_->say_goodbye();
    }
    std::string failures;
    for (const Endpoint& host : settings_.url.hosts) {
      try {
        connection_.emplace(settings_, host);
        return;
      } catch (const AmqpError& error) {
        failures += fmt::format("{}{}: {}", failures.empty() ? "" : "; ", host.text(), error.what());
      }
    }
    throw AmqpError(failures);
  }

  AmqpSettings settings_;
  std::optional<AmqpConnection> connection_;
  Tick used_at_;
  Workers thread_{1, 1};
};

}  // namespace

ReceiverSettings read_amqp(Settings settings) {
  const std::string address = settings.text("url");
  const bool is_tls = address.starts_with("amqps:");
  const auto url = parse_server_url(address, is_tls ? kTlsPort : kPlainPort);
  if (!url || (!is_tls && url->scheme != "amqp")) {
    settings.reject("url",
                    "must look like amqp://user:password@host:5672/vhost, or amqps://, with no options after it");
  }
  AmqpSettings amqp{.url = *url,
                    .exchange = settings.text("exchange", "orderonce"),
                    .tls_ca = settings.text("tls_ca", ""),
                    .timeout = ReceiverSettings::read_timeout(settings)};
  if (amqp.exchange.size() > kMaxExchangeName) settings.reject("exchange", "must have at most 255 bytes");
  if (!is_tls && !amqp.tls_ca.empty()) settings.reject("tls_ca", "needs a url that begins with amqps://");
  if (amqp.url.user.empty()) amqp.url.user = amqp.url.password = "guest";
  if (amqp.url.path.empty()) amqp.url.path = "/";

  const std::string host = url->hosts.front().text();
  ReceiverSettings receiver =
      ReceiverSettings::read(settings, ReceiverKind::amqp, fmt::format("{} {} {}", host, amqp.url.path, amqp.exchange));
  receiver.host = host;
  receiver.events_in_call = kConfirmedAtOnce;
  receiver.open = [amqp] { return std::make_unique<AmqpPublisher>(amqp); };
  return receiver;
}

}  // namespace orderonce::events
