#pragma once

#include "shop/orders/order.hpp"
#include "store/batch.hpp"

namespace orderonce::shop {

// How the money of a booking is divided, or a change of that.
struct Split {
  Money net = 0;
  Money commission = 0;  // the platform's
  Money earning = 0;     // the provider's
};

// Never changed or deleted. The unique index on the order and the ordinal is the promise of one settlement.
struct LedgerEntry {
  static constexpr store::TableSpec kTable{"ledger", store::LockOrder::others, false};

  Id id = 0;
  Id order_id = 0;
  std::int64_t ordinal = 0;  // zero for the settlement, then one more for each refund
  std::string order_no;
  std::string provider_id;
  Split change;

  std::string_view kind() const { return ordinal == 0 ? "settlement" : "refund"; }

  store::Key key() const { return id; }
  void columns(store::Columns& column);
};

// The booking has just been completed.
void settle(store::Batch& batch, const Order& order);
// `order.refunded` has just risen. For a settled booking, posts what that changes.
void resettle_after_refund(store::Batch& batch, const Order& order);

}  // namespace orderonce::shop
