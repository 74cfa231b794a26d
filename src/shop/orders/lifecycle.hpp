#pragma once

#include "shop/orders/order.hpp"
#include "store/batch.hpp"

// The steps of an order's life. Each moves its stock and coupon and emits its event in the same batch. The caller has
// checked that the step is allowed.
namespace orderonce::shop {

// For `prefetch`: the products and the coupon that an order holds or would hold.
void want_holdings(store::Batch& batch, const std::vector<Item>& items, const std::string& coupon,
                   const std::string& user_id);
inline void want_holdings(store::Batch& batch, const Order& order) {
  want_holdings(batch, order.items, order.coupon, order.user_id);
}

// Whether an expired order could have its units and its coupon use back.
bool can_hold_again(store::Batch& batch, const Order& order);
void take_holdings(store::Batch& batch, const Order& order);

// Sets the status and emits its event.
void move_to(store::Batch& batch, const Order& order, Status status);
void emit_order_event(store::Batch& batch, std::string_view type, const Order& order);

// From pending to cancelled or expired.
void close_unpaid(store::Batch& batch, const Order& order, Status status);
// From pending or expired to paid, and for card keys on to completed. `payment_key` is empty for a free order.
void mark_paid(store::Batch& batch, const Order& order, std::string_view payment_key);

// For `prefetch`.
void want_for_giving_up(store::Batch& batch, const Order& order);
// A paid or accepted order will not be fulfilled: its units and its coupon use return, and the rest of its money is
// refunded. It keeps its status until the refund is confirmed.
void give_up(store::Batch& batch, const Order& order, Failure failure);

}  // namespace orderonce::shop
