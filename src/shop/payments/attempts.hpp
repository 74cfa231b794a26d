#pragma once

#include "channels/channel.hpp"
#include "shop/orders/order.hpp"
#include "store/batch.hpp"

namespace orderonce::shop {

// `closing`: it is no longer offered, but the channel has not yet confirmed that it cannot be paid.
enum class AttemptState : std::uint8_t { open, closing, closed, paid };
constexpr auto names_of(AttemptState /*tag*/) { return names("open", "closing", "closed", "paid"); }

// One way to pay one order. It is stored before the channel hears of it, with all that the channel is told, so that
// the call can be repeated unchanged and its outcome is followed up whatever becomes of the caller.
struct Attempt {
  static constexpr store::TableSpec kTable{"attempts"};

  std::string attempt_no;  // see `channels::attempt_no_for`
  Id order_id = 0;
  std::string channel;
  channels::Method method;
  std::string subject;
  Instant expires_at;

  AttemptState state = AttemptState::open;
  Instant state_since;
  std::string how_to_pay;  // JSON; empty until the channel has answered
  // A lease on the call that creates it, since a second call would void the answer to the first.
  Id creator = 0;
  Instant creating_until;
  std::optional<Instant> due_at;  // of the next call to the channel; none once it has ended, or if there is no provider

  store::Key key() const { return attempt_no; }
  void columns(store::Columns& column);
};

std::vector<store::Key> attempt_keys(const Order& order);
// For `prefetch`.
void want_attempts(store::Batch& batch, const Order& order);
std::vector<const Attempt*> attempts_of(store::Batch& batch, const Order& order);

// To `closed` or `paid`.
void end_attempt(store::Batch& batch, const Attempt& attempt, AttemptState state);
// Stops offering an open attempt, and has the channel told.
void withdraw_attempt(store::Batch& batch, const Attempt& attempt);
// With no `attempt_no`, it is the order's open attempt on that channel.
void mark_attempt_paid(store::Batch& batch, const Order& order, std::string_view channel, std::string_view attempt_no);
// The order is leaving `pending`.
void close_attempts(store::Batch& batch, const Order& order);

}  // namespace orderonce::shop
