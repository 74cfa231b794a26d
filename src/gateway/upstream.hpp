#pragma once

#include "core/breaker.hpp"
#include "gateway/settings.hpp"

namespace orderonce::gateway {

// The backend: connections to it, and messages as they cross to it and back.
class Upstream {
 public:
  using Connection = std::unique_ptr<http::Client::Connection>;

  enum class Manner : std::uint8_t {
    plain,
    readable,  // the answer must not be compressed, since a rule reads it
    websocket,
  };

  // Throws `Fatal` if the certificates cannot be read.
  Upstream(const GatewaySettings& settings, const http::TrustedProxies& trusted_proxies);

  Millis timeout() const { return settings_.timeout; }

  // The error is `upstream_unavailable`.
  Task<Result<Connection>> connect();
  void release(Connection connection) { client_.release(std::move(connection)); }

  // The request's head and what has been read of its body, for the wire. The framing is always our own, so the
  // backend cannot see another end of the message than we did.
  std::string opening_for(http::Exchange& exchange, Manner manner) const;

 private:
  const GatewaySettings& settings_;
  const http::TrustedProxies& trusted_proxies_;
  http::Client client_;
  Breaker health_{5, 250ms};
};

// Reads past interim answers, but not past 101. Any other head is left with its end-to-end headers alone.
Task<http::Io<void>> read_final_head(http::MessageReader& reader, http::Response& head, bool answers_head,
                                     Tick deadline);

// In words for an operator.
std::string why_unanswered(const http::IoError& error);

}  // namespace orderonce::gateway
