#pragma once

#include <chrono>
#include <cstdint>
#include <expected>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace orderonce {

enum class Code : std::uint8_t {
  invalid_request,
  key_missing,
  key_invalid,
  token_expired,
  unauthorized,
  caller_missing,
  forbidden,
  buyer_blocked,
  not_found,
  method_not_allowed,
  timeout,
  in_progress,
  duplicate_order,
  out_of_stock,
  coupon_unavailable,
  price_changed,
  too_many_unpaid,
  wrong_state,
  outcome_unknown,
  response_too_large,
  too_large,
  key_reused,
  unknown_product,
  rate_limited,
  internal,
  upstream_unavailable,
  channel_refused,
  unavailable,
};

struct CodeFacts {
  Code code;
  std::string_view name;
  int status;
  std::string_view english_title;
  std::string_view chinese_title;
};
const CodeFacts& facts_of(Code code);

// Why a request was refused or could not be served. `detail` is shown to the caller, so it holds no secret.
struct Error {
  Code code = Code::internal;
  std::string detail;
  std::string order_no;
  std::chrono::seconds retry_after{1};
};

template <class Value>
using Result = std::expected<Value, Error>;

inline std::unexpected<Error> fail(Code code, std::string detail) {
  return std::unexpected(Error{.code = code, .detail = std::move(detail)});
}

// Hands on the error of a result of another type.
template <class Value>
std::unexpected<Error> fail(const Result<Value>& failed) {
  return std::unexpected(failed.error());
}

// A command cannot start or go on. The message is for the person who ran it, and says what to change.
struct Fatal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace orderonce
