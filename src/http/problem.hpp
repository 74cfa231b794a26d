#pragma once

#include "core/result.hpp"
#include "http/message.hpp"

namespace orderonce::http {

// The error as RFC 9457 has it, titled in the language that the request prefers. `status` overrides the code's own.
Response problem(const Error& error, const Headers& request_headers, std::optional<int> status = {});

// Puts the count of each kind of failure among the metrics, so that its first rise can be seen.
void export_failure_counts();

// Whether Accept-Language puts Chinese before English.
bool prefers_chinese(const Headers& request_headers);

}  // namespace orderonce::http
