#include "http/jwt.hpp"

#include <fmt/core.h>
#include <jwt.h>

#include <charconv>
#include <memory>

#include "core/bytes.hpp"
#include "core/time.hpp"

namespace orderonce::http {
namespace {

using Type = json::Value::Type;

// The login server's clock may be a little ahead of ours.
constexpr double kEarlySeconds = 60;

std::optional<double> seconds_in(const json::Value* claim) {
  if (claim == nullptr || claim->type != Type::number) return std::nullopt;
  double seconds = 0;
  const std::string_view text = claim->text;
  std::from_chars(text.begin(), text.end(), seconds);
  return seconds;
}

}  // namespace

Result<std::string> JwtVerifier::claim(std::string_view token, std::string_view name) const {
  jwt_t* decoded = nullptr;
  const bool is_decoded = key_.any([&](const Secret::Value& key) {
    const auto size = static_cast<int>(key.bytes.size());
    return jwt_decode(&decoded, std::string(token).c_str(), raw_bytes(key.bytes), size) == 0;
  });
  const std::unique_ptr<jwt_t, decltype(&jwt_free)> owned(decoded, jwt_free);
  const jwt_alg_t algorithm = is_decoded ? jwt_get_alg(decoded) : JWT_ALG_NONE;
  const bool is_by_secret = algorithm == JWT_ALG_HS256 || algorithm == JWT_ALG_HS384 || algorithm == JWT_ALG_HS512;
  if (algorithm == JWT_ALG_NONE || is_by_secret == is_public_) {
    return fail(Code::unauthorized, "the bearer token is neither a known key nor a well-signed JWT");
  }

  const std::unique_ptr<char, decltype(&std::free)> text(jwt_get_grants_json(decoded, nullptr), std::free);
  const auto claims = json::parse(text ? text.get() : "");
  if (!claims) return fail(Code::unauthorized, "the JWT's claims cannot be read");
  const auto time = static_cast<double>(unix_seconds(now()));
  const auto expiry = seconds_in(claims->find("exp"));
  if (!expiry) return fail(Code::unauthorized, "the JWT has no exp");
  if (*expiry <= time) return fail(Code::unauthorized, "the JWT has expired");
  if (seconds_in(claims->find("nbf")).value_or(0) > time + kEarlySeconds) {
    return fail(Code::unauthorized, "the JWT is not valid yet");
  }
  const json::Value* value = claims->find(name);
  if (value == nullptr || (value->type != Type::string && value->type != Type::number) || value->text.empty()) {
    return fail(Code::unauthorized, fmt::format("the JWT has no {}", name));
  }
  return value->text;
}

}  // namespace orderonce::http
