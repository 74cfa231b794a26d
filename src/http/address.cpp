#include "http/address.hpp"

#include <arpa/inet.h>

#include <algorithm>

#include "core/server_url.hpp"
#include "core/text.hpp"

namespace orderonce::http {
namespace {

constexpr std::int64_t kAllBits = 128;
constexpr std::int64_t kV4Bits = 32;
constexpr std::array<std::uint8_t, 12> kV4Prefix{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xFF, 0xFF};

Address masked(Address address, std::int64_t bits) {
  for (std::uint8_t& byte : address.bytes) {
    byte &= static_cast<std::uint8_t>(0xFF00 >> std::clamp<std::int64_t>(bits, 0, 8));
    bits -= 8;
  }
  return address;
}

// Some proxies add the port.
std::optional<Address> parse_hop(std::string_view hop) {
  if (const auto address = Address::parse(hop)) return address;
  const auto endpoint = parse_endpoint(hop, 0);
  return endpoint ? Address::parse(endpoint->host) : std::nullopt;
}

}  // namespace

std::optional<Address> Address::parse(std::string_view text) {
  const bool is_v6 = text.contains(':');
  const std::string without_zone(take_until(text, '%'));
  Address address;
  std::ranges::copy(kV4Prefix, address.bytes.begin());
  if (inet_pton(is_v6 ? AF_INET6 : AF_INET, without_zone.c_str(), &address.bytes.at(is_v6 ? 0 : kV4Prefix.size())) !=
      1) {
    return std::nullopt;
  }
  return address;
}

bool Address::is_v4() const { return std::equal(kV4Prefix.begin(), kV4Prefix.end(), bytes.begin()); }

std::string Address::text() const {
  std::array<char, INET6_ADDRSTRLEN> buffer{};
  return inet_ntop(is_v4() ? AF_INET : AF_INET6, &bytes.at(is_v4() ? kV4Prefix.size() : 0), buffer.data(),
                   buffer.size());
}

std::string Address::subscriber() const { return is_v4() ? text() : masked(*this, kAllBits / 2).text() + "/64"; }

bool TrustedProxies::add(std::string_view range) {
  const bool has_prefix = range.contains('/');
  const auto address = Address::parse(take_until(range, '/'));
  if (!address) return false;
  const std::int64_t width = address->is_v4() ? kV4Bits : kAllBits;
  const auto bits = has_prefix ? parse_integer(range) : width;
  if (!bits || *bits < 0 || *bits > width) return false;
  const std::int64_t prefix_bits = *bits + kAllBits - width;
  ranges_.push_back({masked(*address, prefix_bits), prefix_bits});
  return true;
}

bool TrustedProxies::contains(const Address& address) const {
  return std::ranges::any_of(
      ranges_, [&](const Range& range) { return masked(address, range.prefix_bits).bytes == range.first.bytes; });
}

Address TrustedProxies::client_of(const Address& peer, const Headers& headers) const {
  Address client = peer;
  if (!contains(client)) return client;
  std::vector<std::string_view> hops;
  for (const std::string_view list : headers.find_all("X-Forwarded-For")) {
    std::ranges::copy(split(list, ','), std::back_inserter(hops));
  }
  for (; !hops.empty() && contains(client); hops.pop_back()) {
    const auto hop = parse_hop(trim(hops.back()));
    if (!hop) break;
    client = *hop;
  }
  return client;
}

}  // namespace orderonce::http
