#include "core/server_url.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/encoding.hpp"
#include "core/text.hpp"

namespace orderonce {

std::string Endpoint::text() const {
  return host.contains(':') ? fmt::format("[{}]:{}", host, port) : fmt::format("{}:{}", host, port);
}

bool Endpoint::is_loopback() const {
  return host == "localhost" || host == "::1" ||
         (host.starts_with("127.") && host.find_first_not_of("0123456789.") == std::string::npos);
}

std::optional<Endpoint> parse_endpoint(std::string_view text, std::optional<std::uint16_t> default_port) {
  std::string_view host;
  if (text.starts_with('[') && text.contains(']')) {
    host = take_until(text, ']').substr(1);
    if (!take_until(text, ':').empty()) return std::nullopt;
  } else {
    host = take_until(text, ':');
  }
  const auto is_stray = [](unsigned char byte) {
    return byte <= ' ' || std::string_view("[],/@").contains(static_cast<char>(byte));
  };
  if (host.empty() || std::ranges::any_of(host, is_stray)) return std::nullopt;
  const std::optional<std::int64_t> port =
      text.empty() ? std::optional<std::int64_t>(default_port) : parse_integer(text);
  if (!port || !std::in_range<std::uint16_t>(*port)) return std::nullopt;
  return Endpoint{std::string(host), static_cast<std::uint16_t>(*port)};
}

std::optional<ServerUrl> parse_server_url(std::string_view text, std::uint16_t default_port) {
  ServerUrl url{.scheme = std::string(take_until(text, ':'))};
  if (!text.starts_with("//")) return std::nullopt;
  text.remove_prefix(2);
  if (const auto at = text.rfind('@'); at != std::string_view::npos) {
    std::string_view credentials = text.substr(0, at);
    url.user = percent_decode(take_until(credentials, ':'));
    url.password = percent_decode(credentials);
    text.remove_prefix(at + 1);
  }
  if (text.contains('?')) return std::nullopt;
  for (const std::string_view host : split(take_until(text, '/'), ',')) {
    const auto endpoint = parse_endpoint(trim(host), default_port);
    if (!endpoint) return std::nullopt;
    url.hosts.push_back(*endpoint);
  }
  url.path = percent_decode(text);
  if (url.hosts.empty()) return std::nullopt;
  return url;
}

}  // namespace orderonce
