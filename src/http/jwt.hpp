#pragma once

#include <functional>
#include <optional>
#include <string>

#include "core/json.hpp"
#include "core/secret.hpp"

namespace orderonce::http {

// Verifies the merchant's own logins. The kind of key fixes the algorithms, whatever a token says of itself.
class JwtVerifier {
 public:
  // HS256, HS384 and HS512.
  static JwtVerifier with_secret(Secret secret);
  // RS256 to RS512 by an RSA key, and ES256 to ES512 by an EC key. None for any other text.
  static std::optional<JwtVerifier> with_public_key(std::string_view pem);

  // Unless it is empty, a token's `aud` must name it.
  JwtVerifier&& for_audience(std::string audience) && {
    audience_ = std::move(audience);
    return std::move(*this);
  }

  // A text or number claim of a token that is well signed, has `exp`, and is valid now. Else `unauthorized`.
  Result<std::string> claim(std::string_view token, std::string_view name) const;

 private:
  using Check = std::function<bool(std::string_view algorithm, std::string_view text, std::string_view signature)>;

  explicit JwtVerifier(Check is_signed) : is_signed_(std::move(is_signed)) {}

  Check is_signed_;
  std::string audience_;
};

}  // namespace orderonce::http
