#pragma once

#include "core/result.hpp"
#include "http/message.hpp"

namespace orderonce::http {

// The error as RFC 9457 has it, titled in the language that the request prefers. `status` overrides the code's own.
Response problem(const Error& error, const Headers& request_headers, std::optional<int> status = {});

// Whether Accept-Language puts Chinese before English.
bool prefers_chinese(const Headers& request_headers);

}  // namespace orderonce::http
