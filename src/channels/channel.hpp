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
  std::string attempt_no;  // empty if the channel does not say
  std::string fault;       // why it cannot pay an order although it is well signed, such as another app id
};

enum class RefundState : std::uint8_t {
  pending,  // the channel is working on it
  stuck,    // the channel has taken the money, and cannot deliver it until a person steps in
  succeeded,
  refused,  // it may be asked for again under the same number
  closed,   // it failed, and its number is spent
};

struct RefundNotice {
  std::string refund_no;
  RefundState state = RefundState::pending;
  std::optional<Money> amount;
  std::string cause;       // of a failure, in the channel's words
  std::string fault;       // as for a payment
  std::string message_id;  // the same in a resend; empty unless a number can fail more than once by notice
};

// Well signed, but about nothing that we act on.
struct OtherNotice {};

using Notice = std::variant<OtherNotice, PaymentNotice, RefundNotice>;

enum class NoticeResult : std::uint8_t { applied, duplicate, refund_due, mismatch, ignored };
constexpr auto names_of(NoticeResult /*tag*/) {
  return names("applied", "duplicate", "refund_due", "mismatch", "ignored");
}

// How a buyer wants to pay on one channel.
struct Method {
  std::string name;
  std::string payer;  // the buyer's id there, for the methods that need it

  bool operator==(const Method&) const = default;
};

class Provider;

// One payment channel's wire format. Safe on any loop.
class Channel {
 public:
  virtual ~Channel() = default;

  // Checks the signature before anything else. A bad one is `unauthorized`.
  virtual Result<Notice> read_notice(const http::Request& request) const = 0;
  // The reply that stops the channel from sending the notice again. Sent only after the commit.
  virtual http::Response acknowledge(NoticeResult result) const = 0;

  // From the body of a request to pay.
  virtual Method read_method(Fields& /*body*/) const { return {}; }
  // Null if the merchant moves the money. It keeps connections, so it must end before the loops and the channel do.
  virtual std::shared_ptr<Provider> connect() { return nullptr; }
};

using Channels = std::map<std::string, std::shared_ptr<Channel>, std::less<>>;

// Those that are set up under [payments].
Channels read_channels(Settings& settings);
// On any other channel the merchant pays refunds out.
bool pays_refunds_itself(std::string_view channel);

using Providers = std::map<std::string, std::shared_ptr<Provider>, std::less<>>;

// Of those channels that have one. Nothing is sent yet.
Providers connect_all(const Channels& channels);

}  // namespace orderonce::channels
