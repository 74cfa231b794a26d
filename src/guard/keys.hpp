#pragma once

#include <array>
#include <span>

#include "core/crypto.hpp"
#include "core/result.hpp"
#include "core/time.hpp"
#include "http/message.hpp"

namespace orderonce::guard {

constexpr std::array<std::string_view, 3> kKeyHeaders{"Idempotency-Key", "X-Idempotency-Key", "X-Order-Token"};
constexpr std::string_view kKeyParameter = "idempotencyKey";

// The request's idempotency key, from any of its usual places. `key_invalid` if it is malformed or two disagree.
Result<std::optional<std::string>> find_key(const http::Headers& headers, const http::Parameters& query);
// The same for values from other places, such as a header that a route names.
Result<std::optional<std::string>> agreed_key(std::span<const std::string_view> written);

// Issues keys that prove for whom, and until when, they were made. Nothing is stored, so a token can be checked by
// any node, with Redis gone. A token begins with its time, so that the index of keys grows at its end.
class Tokens {
 public:
  Tokens(const MasterKey& master, Millis life) : mac_(master.mac("order token")), life_(life) {}

  static bool is_token(std::string_view key) { return key.starts_with("ot_"); }

  std::string issue(std::string_view user_id) const;
  // The JSON reply that hands one out.
  http::Response issue_response(std::string_view owner, std::string_view shown_user_id) const;
  // When it expires, or `key_invalid` if it is not this buyer's.
  Result<Instant> verify(std::string_view token, std::string_view user_id) const;

 private:
  std::string with_signature(std::string_view unsigned_part, std::string_view user_id) const;

  Mac mac_;
  Millis life_;
};

}  // namespace orderonce::guard
