#pragma once

#include "core/fields.hpp"
#include "guard/guard.hpp"
#include "guard/write.hpp"
#include "http/router.hpp"

namespace orderonce::guard {

enum class KeyRule : std::uint8_t { optional, required };
enum class BodyKind : std::uint8_t {
  json,  // an object, compared by value; none counts as {}
  file,  // compared as bytes
};

using ParsedWrite = Result<std::unique_ptr<Write>>;
// Reads the request, touching nothing. A fault in `body`, or a member left unread, refuses the request.
// The call outlives the write, and the body does not.
using WriteParser = std::function<ParsedWrite(http::Call& call, Fields& body)>;

struct WriteRoute {
  KeyRule key_rule;
  BodyKind body_kind;
  WriteParser parse;
};

// Serves one request to a write route so that its key takes effect once: a repeat waits for the first request and
// gets its reply, and other content under the same key is refused. The caller is known and the body has been read.
Task<Result<http::Response>> serve_once(const Guard& guard, const WriteRoute& route, http::Call& call);

// A reply as it is sent again.
constexpr std::string_view kReplayedHeader = "Idempotent-Replayed";
Error key_reused();
Error key_missing();
Error token_expired();

}  // namespace orderonce::guard
