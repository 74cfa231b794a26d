#include "http/cors.hpp"

#include "core/text.hpp"

namespace orderonce::http {

std::string origin_of(std::string_view url) {
  const std::size_t scheme_end = url.find("://");
  if (scheme_end == 0 || scheme_end == std::string_view::npos) return {};
  std::string origin = to_lower(url.substr(0, url.find_first_of("/?#", scheme_end + 3)));
  const bool is_usual_port =
      origin.starts_with("https:") ? origin.ends_with(":443") : origin.starts_with("http:") && origin.ends_with(":80");
  if (is_usual_port) origin.erase(origin.rfind(':'));
  const bool is_plain = std::ranges::all_of(origin, [](char c) { return c > ' ' && c <= '~' && c != '*' && c != '@'; });
  return is_plain && !origin.ends_with('/') ? origin : "";
}

Origins read_origins(Settings& settings, std::string_view name) {
  Origins origins;
  for (const std::string& written : settings.list(name)) {
    origins.push_back(origin_of(written));
    if (origins.back().empty() || std::ranges::count(written, '/') > (written.ends_with('/') ? 3 : 2)) {
      settings.reject(name, "must list origins such as https://shop.example, with no path or wildcard, not " + written);
    }
  }
  return origins;
}

bool comes_from(const Origins& origins, const Headers& request) {
  return !origins.empty() && std::ranges::find(origins, request.find("Origin").value_or("")) != origins.end();
}

bool is_preflight(const Request& request) {
  return request.method == "OPTIONS" && request.headers.find("Access-Control-Request-Method");
}

void share_answer(const Headers& request, Response& answer) {
  const auto origin = request.find("Origin");
  if (!origin) return;
  answer.headers.set(kAllowOrigin, *origin);
  answer.headers.add("Access-Control-Allow-Credentials", "true");
  answer.headers.add(kExposeHeaders, "Retry-After, Idempotent-Replayed");
  answer.headers.add("Vary", "Origin");
  if (const auto asked = request.find(kRequestHeaders)) {
    answer.headers.add(kAllowHeaders, *asked);
    answer.headers.add("Access-Control-Max-Age", "600");
  }
}

}  // namespace orderonce::http
