#pragma once

#include "gateway/settings.hpp"
#include "http/cors.hpp"

// Lets a page on another origin use what the gateway adds. Who may read the backend's answers stays the backend's say.
namespace orderonce::gateway {

// For an answer that the gateway made itself.
void share_own_answer(const GatewaySettings& settings, const http::Headers& request, http::Response& answer);
void mark_replayed(const http::Headers& request, http::Response& answer);
// Adds the client guard's headers to a preflight that the backend has allowed, since it may know nothing of them.
void allow_key_headers(const GatewaySettings& settings, const http::Headers& request, http::Response& answer);

}  // namespace orderonce::gateway
