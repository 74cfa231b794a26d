#pragma once

#include "channels/channel.hpp"
#include "core/task.hpp"

namespace orderonce::channels {

// An attempt's number, which the channels call out_trade_no, is its order's number and its place among the attempts.
inline std::string attempt_no_for(std::string_view order_no, std::int64_t ordinal) {
  return std::string(order_no).append("_").append(std::to_string(ordinal));
}
inline std::string order_no_in(std::string_view attempt_no) {
  return std::string(attempt_no.substr(0, attempt_no.rfind('_')));
}

struct Charge {
  std::string attempt_no;
  Method method;
  std::string subject;  // what the buyer is shown
  Money amount = 0;
  Instant expires_at;
};

// What a channel knows of an attempt.
struct Trade {
  // An absent one may still be paid: Alipay knows no trade until the buyer opens it.
  enum class State : std::uint8_t { absent, unpaid, paid, closed };

  State state = State::absent;
  PaymentNotice payment;  // if it is paid
};

struct Payout {
  std::string refund_no;
  std::string transaction_id;
  Money amount = 0;
  Money paid = 0;  // the whole payment
};

// The calls to a channel's servers. Each may be repeated under the same number. An error leaves open whether the
// channel acted, and no answer that failed its signature check is given as a value. Safe on any loop.
class Provider {
 public:
  virtual ~Provider() = default;

  // How to pay, as a JSON object. A repeat may void the earlier answer.
  virtual Task<Result<std::string>> create(const Charge& charge) = 0;
  virtual Task<Result<Trade>> query(const std::string& attempt_no) = 0;
  // Success means that it was not paid, and no longer can be.
  virtual Task<Result<void>> close(const std::string& attempt_no) = 0;

  virtual Task<Result<RefundNotice>> refund(const Payout& payout) = 0;
  // None if the channel has no such refund.
  virtual Task<Result<std::optional<RefundNotice>>> query_refund(const Payout& payout) = 0;
  // The least time between two different refunds of one payment, for a shop that has this `query_after`.
  virtual Millis refund_gap(Millis /*query_after*/) const { return {}; }

  // Fetches the channel's current keys, if that is due. Each node calls it every second.
  virtual Task<Result<void>> refresh_keys() { co_return {}; }
  // The longest that one call takes.
  virtual Millis timeout() const = 0;
};

}  // namespace orderonce::channels
