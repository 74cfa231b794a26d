#pragma once

#include "gateway/settings.hpp"

namespace orderonce::gateway {

// Tells who is calling.
class Callers {
 public:
  // Throws `Fatal` if JWTs cannot be verified with what is set.
  Callers(const GatewaySettings& settings, const Secret& jwt_secret, const MasterKey& master);

  // A name that is safe to store and to log: a verified claim as it is, and an HMAC of anything else. Empty with
  // `caller = "none"`. The error is `caller_missing`.
  Result<std::string> identify(const http::Headers& headers) const;

 private:
  std::string alias_of(std::string_view secret) const;

  const GatewaySettings& settings_;
  std::optional<http::JwtVerifier> logins_;
  Mac aliases_;
};

}  // namespace orderonce::gateway
