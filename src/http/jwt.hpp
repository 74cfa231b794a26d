#pragma once

#include <string>

#include "core/json.hpp"
#include "core/secret.hpp"

namespace orderonce::http {

// Verifies the merchant's own logins. The kind of key fixes the algorithms, whatever a token says of itself.
class JwtVerifier {
 public:
  // HS256, HS384 and HS512.
  static JwtVerifier with_secret(Secret secret) { return {std::move(secret), false}; }
  // RS and ES 256 to 512, by a PEM public key.
  static JwtVerifier with_public_key(const std::string& pem) { return {Secret("", {pem}), true}; }

  // A text or number claim of a token that is well signed, has `exp`, and is valid now. Else `unauthorized`.
  Result<std::string> claim(std::string_view token, std::string_view name) const;

 private:
  JwtVerifier(Secret key, bool is_public) : key_(std::move(key)), is_public_(is_public) {}

  Secret key_;
  bool is_public_;
};

}  // namespace orderonce::http
