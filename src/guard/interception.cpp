#include "guard/interception.hpp"

#include <functional>

#include "core/text.hpp"

namespace orderonce::guard {
namespace {

struct AttemptHeader {
  std::string_view name;
  std::int64_t on_first_try;
};

constexpr auto kAttemptHeaders = std::to_array<AttemptHeader>({
    {"X-Attempt", 1},
    {"X-Retry-Count", 0},
    {"X-Envoy-Attempt-Count", 1},
});

}  // namespace

Trace Trace::of(const http::Headers& headers) {
  Trace trace{.time = now()};
  if (const auto id = headers.find("X-Request-Id")) trace.request_id = std::hash<std::string_view>()(*id);
  for (const auto& [name, on_first_try] : kAttemptHeaders) {
    if (const auto count = parse_integer(headers.find(name).value_or(""))) {
      trace.marked_retry = trace.marked_retry.value_or(false) || *count > on_first_try;
    }
  }
  return trace;
}

bool counts_as_interception(Code code) {
  switch (code) {
    case Code::key_missing:
    case Code::key_invalid:
    case Code::key_reused:
    case Code::token_expired:
    case Code::in_progress:
    case Code::duplicate_order:
    case Code::outcome_unknown:
    case Code::response_too_large:
    case Code::rate_limited: return true;
    default: return false;
  }
}

}  // namespace orderonce::guard
