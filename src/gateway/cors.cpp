#include "gateway/cors.hpp"

#include "guard/once.hpp"

namespace orderonce::gateway {

void share_own_answer(const GatewaySettings& settings, const http::Headers& request, http::Response& answer) {
  if (settings.cors_origins.empty() || http::comes_from(settings.cors_origins, request))
    http::share_answer(request, answer);
}

void mark_replayed(const http::Headers& request, http::Response& answer) {
  answer.headers.set(guard::kReplayedHeader, "true");
  if (request.find("Origin")) answer.headers.add(http::kExposeHeaders, guard::kReplayedHeader);
}

void allow_key_headers(const GatewaySettings& settings, const http::Headers& request, http::Response& answer) {
  const auto allow = [&](std::string_view name) {
    if (request.lists(http::kRequestHeaders, name) && !answer.headers.lists(http::kAllowHeaders, name))
      answer.headers.add(http::kAllowHeaders, name);
  };
  if (!answer.headers.find(http::kAllowOrigin)) return;
  std::ranges::for_each(guard::kKeyHeaders, allow);
  allow("X-Attempt");
  for (const Route& route : settings.routes) {
    if (route.key_header) allow(*route.key_header);
  }
}

}  // namespace orderonce::gateway
