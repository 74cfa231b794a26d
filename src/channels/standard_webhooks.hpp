#pragma once

#include "core/crypto.hpp"
#include "core/settings.hpp"
#include "http/message.hpp"

namespace orderonce::channels {

// A Standard Webhooks secret, for the notices that come in and the events that go out.
class WebhookSecret {
 public:
  // A required setting of the form whsec_BASE64.
  static WebhookSecret read(Settings& settings, std::string_view name);

  // The value of the webhook-signature header.
  std::string sign(std::string_view id, std::string_view timestamp, std::string_view body) const;
  // `unauthorized` unless the request is signed with it, within five minutes of `time`.
  Result<void> verify(const http::Request& request, Instant time) const;

 private:
  explicit WebhookSecret(std::string key) : mac_(std::move(key)) {}

  Mac mac_;
};

}  // namespace orderonce::channels
