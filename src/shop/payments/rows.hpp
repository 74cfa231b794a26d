#pragma once

#include "channels/channel.hpp"
#include "core/ids.hpp"
#include "core/json_writer.hpp"
#include "store/reader.hpp"

namespace orderonce::shop {

// The callback log: each payment that a channel has reported, once.
struct Payment {
  static constexpr store::TableSpec kTable{"payments", store::LockOrder::payments};

  std::string payment_key;  // see `payment_key_for`
  Id id = 0;
  std::string channel;
  std::string transaction_id;
  std::string order_no;        // as reported
  std::optional<Id> order_id;  // none if there is no such order
  Money amount = 0;
  std::string currency;
  channels::NoticeResult result{};  // applied, refund_due or mismatch

  store::Key key() const { return payment_key; }
  void columns(store::Columns& column);
};

// Unique. The transaction id comes first, so that a payment can be found by it alone.
inline std::string payment_key_for(std::string_view transaction_id, std::string_view channel) {
  return std::string(transaction_id).append("\t").append(channel);
}

enum class RefundStatus : std::uint8_t { pending, succeeded, failed };
constexpr auto names_of(RefundStatus /*tag*/) { return names("pending", "succeeded", "failed"); }

struct Refund {
  static constexpr store::TableSpec kTable{"refunds", store::LockOrder::refunds};

  Id id = 0;
  std::string refund_no;
  Id order_id = 0;  // zero if the payment named no order of ours
  std::string payment_key;
  std::string channel;
  Money amount = 0;
  // It returns a payment that did not pay the order, and so does not count against the order.
  bool is_surplus = false;
  RefundStatus status = RefundStatus::pending;
  // The channel has taken it on: it is asked about rather than sent, and if it fails, its number is spent.
  bool is_accepted = false;
  std::optional<Instant> due_at;         // of the next call to the channel, while it is pending
  std::optional<Instant> waiting_since;  // while it is pending and no operator has been shown it
  std::optional<Instant> retried_at;     // under a new number, after it failed
  std::optional<Instant> sent_at;        // when the last call that asked the channel for it ended
  std::string refusal;           // the channel's, while a query has yet to show that no earlier try went through
  std::string applied_failures;  // a line for each such notice: the digest of its message id
  // An operator recorded it as succeeded, and the channel has not reported a success since.
  bool is_marked_paid = false;

  bool needs_sending() const { return !is_accepted && refusal.empty(); }

  store::Key key() const { return id; }
  void columns(store::Columns& column);
};

// As its channel reported it, which for a mismatch need not be the shop's.
std::string currency_of_payment(store::Reader& reader, std::string_view payment_key);

void write_payment(json::Writer& out, const Payment& payment);
void write_refund(json::Writer& out, const Refund& refund);

}  // namespace orderonce::shop
