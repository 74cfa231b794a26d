#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "http/message.hpp"

namespace orderonce::http {

// An IP address. IPv4 is held as IPv6 maps it.
struct Address {
  std::array<std::uint8_t, 16> bytes{};

  static std::optional<Address> parse(std::string_view text);
  bool is_v4() const;
  std::string text() const;
  // What limits count by: an IPv6 subscriber has a whole /64 to choose from.
  std::string subscriber() const;
};

// The proxies whose X-Forwarded-For is believed.
class TrustedProxies {
 public:
  // An address or a range such as 10.0.0.0/8. False if it is neither.
  bool add(std::string_view range);
  bool contains(const Address& address) const;
  // The last address on the way that is not such a proxy. Whatever stands before it, the client wrote itself.
  Address client_of(const Address& peer, const Headers& headers) const;

 private:
  struct Range {
    Address first;
    std::int64_t prefix_bits;
  };

  std::vector<Range> ranges_;
};

}  // namespace orderonce::http
