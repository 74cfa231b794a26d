#pragma once

#include "core/breaker.hpp"
#include "core/metrics.hpp"
#include "core/settings.hpp"
#include "http/client.hpp"

// What WeChat Pay and Alipay have in common on the wire.
namespace orderonce::channels {

struct LinkSettings {
  std::string base_url;
  http::Url url;
  std::string ca_file;
  Millis timeout{};
  std::string notify_url;

  static LinkSettings read(Settings& settings, std::string_view usual_base_url);
};

// A channel's answer that says what became of the request.
struct Answer {
  json::Value body;
  std::string refusal;  // the channel's code; empty if it agreed
  std::string message;

  std::string cause() const { return refusal + ": " + message; }
};

// The way to one channel's servers: TLS, a timeout and a circuit breaker. Safe on any loop.
class Link {
 public:
  Link(std::string channel, const LinkSettings& settings);

  // `unavailable` for no answer, and for a server's error.
  Task<Result<http::Response>> send(http::Request request);

  // These log the fault, and give the error for the caller.
  std::unexpected<Error> unavailable(std::string_view cause) const;
  std::unexpected<Error> refused(const Answer& answer) const;

 private:
  std::string channel_;
  Millis timeout_;
  http::Client client_;
  Breaker breaker_;
  metrics::Counter& answered_;
  metrics::Counter& failed_;
  metrics::Counter& held_back_;
};

// A scalar member as text. Empty if there is none.
std::string text_in(const json::Value& object, std::string_view member);

}  // namespace orderonce::channels
