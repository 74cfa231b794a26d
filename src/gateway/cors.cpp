#include "gateway/cors.hpp"

#include "guard/once.hpp"

namespace orderonce::gateway {
namespace {

constexpr std::string_view kAllowOrigin = "Access-Control-Allow-Origin";
constexpr std::string_view kAllowHeaders = "Access-Control-Allow-Headers";
constexpr std::string_view kExposeHeaders = "Access-Control-Expose-Headers";
constexpr std::string_view kRequestHeaders = "Access-Control-Request-Headers";

}  // namespace

void share_own_answer(const GatewaySettings& settings, const http::Headers& request, http::Response& answer) {
  const auto origin = request.find("Origin");
  const auto& allowed = settings.cors_origins;
  if (!origin || (!allowed.empty() && std::ranges::find(allowed, *origin) == allowed.end())) return;
  answer.headers.add(kAllowOrigin, *origin);
  answer.headers.add("Access-Control-Allow-Credentials", "true");
  answer.headers.add(kExposeHeaders, "Retry-After");
  answer.headers.add("Vary", "Origin");
  if (const auto asked = request.find(kRequestHeaders)) answer.headers.add(kAllowHeaders, *asked);
}

void mark_replayed(const http::Headers& request, http::Response& answer) {
  answer.headers.set(guard::kReplayedHeader, "true");
  if (request.find("Origin")) answer.headers.add(kExposeHeaders, guard::kReplayedHeader);
}

bool is_preflight(const http::Request& request) {
  return request.method == "OPTIONS" && request.headers.find("Access-Control-Request-Method");
}

void allow_key_headers(const GatewaySettings& settings, const http::Headers& request, http::Response& answer) {
  const auto allow = [&](std::string_view name) {
    if (request.lists(kRequestHeaders, name) && !answer.headers.lists(kAllowHeaders, name))
      answer.headers.add(kAllowHeaders, name);
  };
  if (!answer.headers.find(kAllowOrigin)) return;
  std::ranges::for_each(guard::kKeyHeaders, allow);
  for (const Route& route : settings.routes) {
    if (route.key_header) allow(*route.key_header);
  }
}

}  // namespace orderonce::gateway
