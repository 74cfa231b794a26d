#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace orderonce {

struct Endpoint {
  std::string host;  // an IPv6 address has no brackets here
  std::uint16_t port = 0;

  std::string text() const;
  bool is_loopback() const;
};

// host:port or [address]:port. The port may be left out where there is a default.
std::optional<Endpoint> parse_endpoint(std::string_view text, std::optional<std::uint16_t> default_port = {});

// scheme://user:password@host:port,host:port/path, as database and queue addresses are written. It is not quite a
// URL: it may have several hosts, and its password may hold @ : / ? # as they are. %XX is decoded.
struct ServerUrl {
  std::string scheme;
  std::string user;
  std::string password;
  std::vector<Endpoint> hosts;
  std::string path;  // without its slash
};

std::optional<ServerUrl> parse_server_url(std::string_view text, std::uint16_t default_port);

}  // namespace orderonce
