#pragma once

#include <map>
#include <memory>
#include <variant>

#include "core/money.hpp"
#include "core/names.hpp"
#include "core/settings.hpp"
#include "http/message.hpp"

namespace orderonce::channels {

struct PaymentNotice {
  std::string order_no;
  std::string transaction_id;
  Money amount = 0;
  std::string currency;
};

struct RefundNotice {
  std::string refund_no;
  bool has_succeeded = false;
};

// Well signed, but about nothing that we act on.
struct OtherNotice {};

using Notice = std::variant<OtherNotice, PaymentNotice, RefundNotice>;

enum class NoticeResult : std::uint8_t { applied, duplicate, refund_due, mismatch, ignored };
constexpr auto names_of(NoticeResult /*tag*/) {
  return names("applied", "duplicate", "refund_due", "mismatch", "ignored");
}

// One payment channel's wire format. Safe on any loop.
class Channel {
 public:
  virtual ~Channel() = default;

  // Checks the signature before anything else. A bad one is `unauthorized`.
  virtual Result<Notice> read_notice(const http::Request& request) const = 0;
  // The reply that stops the channel from sending the notice again. Sent only after the commit.
  virtual http::Response acknowledge(NoticeResult result) const = 0;
};

using Channels = std::map<std::string, std::shared_ptr<Channel>, std::less<>>;

// Those that are set up under [payments].
Channels read_channels(Settings& settings);

}  // namespace orderonce::channels
