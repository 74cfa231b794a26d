#include "gateway/upstream.hpp"

#include <set>

#include "core/log.hpp"
#include "core/text.hpp"

namespace orderonce::gateway {
namespace {

constexpr std::size_t kUsualHeadSize = 512;

bool is_among(std::string_view name, std::span<const std::string_view> all) {
  return std::ranges::any_of(
      all, [&](std::string_view one) { return one.size() == name.size() && equals_ignoring_case(one, name); });
}

// The headers that concern one connection, and those that frame a message on it.
class HopByHop {
 public:
  explicit HopByHop(const http::Headers& headers) {
    for (std::string_view list : headers.find_all("Connection")) {
      while (!list.empty()) named_.insert(to_lower(trim(take_until(list, ','))));
    }
    named_.erase("keep-alive");
  }

  bool contains(std::string_view name) const {
    static constexpr auto kAlways =
        names("Connection", "Keep-Alive", "Proxy-Connection", "Proxy-Authenticate", "Proxy-Authorization", "TE",
              "Trailer", "Transfer-Encoding", "Upgrade", "Content-Length");
    return is_among(name, kAlways) || (!named_.empty() && named_.contains(to_lower(name)));
  }

 private:
  std::set<std::string> named_;
};

bool tells_of_a_proxy(std::string_view name) {
  constexpr std::string_view kPrefix = "X-Forwarded-";
  return equals_ignoring_case(name.substr(0, kPrefix.size()), kPrefix) || equals_ignoring_case(name, "Forwarded");
}

void append_header(std::string& wire, std::string_view name, std::string_view value) {
  wire.append(name).append(": ").append(value).append("\r\n");
}

void append_forwarding(std::string& wire, const http::Exchange& exchange, const http::Headers& headers,
                       bool is_trusted) {
  wire += "X-Forwarded-For: ";
  for (const std::string_view hops : headers.find_all("X-Forwarded-For")) wire.append(hops).append(", ");
  wire.append(exchange.peer().text()).append("\r\n");
  if (!is_trusted || !headers.find("X-Forwarded-Proto")) wire += "X-Forwarded-Proto: http\r\n";
  if (const auto host = headers.find("Host"); host && (!is_trusted || !headers.find("X-Forwarded-Host"))) {
    append_header(wire, "X-Forwarded-Host", *host);
  }
}

}  // namespace

Upstream::Upstream(const GatewaySettings& settings, const http::TrustedProxies& trusted_proxies)
    : settings_(settings),
      trusted_proxies_(trusted_proxies),
      client_({.url = *settings.upstream, .ca_file = settings.ca_file.string()}) {}

Task<Result<Upstream::Connection>> Upstream::connect() {
  if (health_.allows()) {
    auto connection = co_await client_.connect();
    if (connection) {
      if (health_.succeeded()) log::info("upstream_up");
      co_return std::move(*connection);
    }
    health_.failed();
    log::warning("upstream_unreachable", {{"cause", connection.error().cause}});
  }
  co_return fail(Code::upstream_unavailable, "the request was not sent, so it is safe to retry");
}

std::string Upstream::opening_for(http::Exchange& exchange, Manner manner) const {
  static constexpr auto kRewritten = names("Host", "Expect", "X-Forwarded-For");
  const http::Request& request = exchange.request();
  const bool is_trusted = trusted_proxies_.contains(exchange.peer());
  const auto host = settings_.preserves_host ? request.headers.find("Host") : std::nullopt;
  std::string wire;
  wire.reserve(kUsualHeadSize + request.body.size());
  wire.append(request.method).append(" ").append(request.target).append(" HTTP/1.1\r\n");
  append_header(wire, "Host", host.value_or(client_.url().authority));
  const HopByHop hop_by_hop(request.headers);
  for (const auto& [name, value] : request.headers) {
    const bool is_dropped = hop_by_hop.contains(name) || is_among(name, kRewritten) ||
                            (!is_trusted && tells_of_a_proxy(name)) ||
                            (manner == Manner::readable && equals_ignoring_case(name, "Accept-Encoding"));
    if (!is_dropped) append_header(wire, name, value);
  }
  append_forwarding(wire, exchange, request.headers, is_trusted);
  if (manner == Manner::readable) wire += "Accept-Encoding: identity\r\n";
  if (manner == Manner::websocket) wire += "Connection: Upgrade\r\nUpgrade: websocket\r\n";

  const auto length = exchange.content_length();
  if (!length && exchange.has_unread_body()) {
    http::append_chunk(wire.append("Transfer-Encoding: chunked\r\n\r\n"), request.body);
    return wire;
  }
  if (length || request.headers.find("Transfer-Encoding")) {
    append_header(wire, "Content-Length", std::to_string(length.value_or(request.body.size())));
  }
  wire.append("\r\n").append(request.body);
  return wire;
}

Task<http::Io<void>> read_final_head(http::MessageReader& reader, http::Response& head, bool answers_head,
                                     Tick deadline) {
  constexpr int kSwitching = 101;
  do {
    if (auto read = co_await reader.read_head(head, answers_head, deadline); !read) co_return read;
    if (head.status == kSwitching) co_return {};
  } while (head.status < 200);
  const HopByHop hop_by_hop(head.headers);
  head.headers.remove_if([&](const http::Header& header) { return hop_by_hop.contains(header.name); });
  co_return {};
}

std::string why_unanswered(const http::IoError& error) {
  switch (error.kind) {
    case http::IoError::Kind::timed_out: return "the backend did not answer in time";
    case http::IoError::Kind::closed: return "the backend's connection broke off";
    default: return "the backend's answer was not valid HTTP: " + error.cause;
  }
}

}  // namespace orderonce::gateway
