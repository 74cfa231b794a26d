#pragma once

#include "core/settings.hpp"
#include "http/message.hpp"

namespace orderonce::channels {

// A Standard Webhooks secret, for the notices that come in and the events that go out.
class WebhookSecret {
 public:
  // The required setting `secret`, and `old_secret`, of the form whsec_BASE64. `peer` is as for `Secret`.
  static WebhookSecret read(Settings& settings, std::string peer = "");

  // The value of the webhook-signature header. During a rotation it has two signatures, and a receiver needs one.
  std::string sign(std::string_view id, std::string_view timestamp, std::string_view body) const;
  // `unauthorized` unless the request is signed with it, within five minutes of `time`.
  Result<void> verify(const http::Request& request, Instant time) const;

 private:
  explicit WebhookSecret(Secret keys) : keys_(std::move(keys)) {}

  Secret keys_;
};

}  // namespace orderonce::channels
