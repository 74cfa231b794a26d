#include "shop/orders/lifecycle.hpp"

#include <algorithm>

#include "events/outbox.hpp"
#include "shop/card_keys/delivery.hpp"
#include "shop/catalogue/coupon.hpp"
#include "shop/payments/attempts.hpp"
#include "shop/payments/refunds.hpp"

namespace orderonce::shop {
namespace {

enum class Direction : std::int8_t { take = 1, give_back = -1 };

void move_holdings(store::Batch& batch, const Order& order, Direction direction) {
  const auto sign = static_cast<std::int64_t>(direction);
  for (const Item& item : order.items) {
    const auto& product = batch.get<Product>(item.sku);
    if (product.stock) batch.edit(product).move_stock(-sign * item.quantity);
  }
  if (order.coupon.empty()) return;
  batch.edit(batch.get<Coupon>(order.coupon)).uses += sign;
  const std::string use_key = CouponUse::key_for(order.coupon, order.user_id);
  const auto* use = batch.find<CouponUse>(use_key);
  (use != nullptr ? batch.edit(*use) : batch.insert(CouponUse{use_key})).uses += sign;
}

}  // namespace

void want_holdings(store::Batch& batch, const std::vector<Item>& items, const std::string& coupon,
                   const std::string& user_id) {
  for (const Item& item : items) batch.want<Product>(item.sku);
  if (coupon.empty()) return;
  batch.want<Coupon>(coupon);
  batch.want<CouponUse>(CouponUse::key_for(coupon, user_id));
}

bool can_hold_again(store::Batch& batch, const Order& order) {
  const bool has_units = std::ranges::all_of(order.items, [&](const Item& item) {
    const auto& product = batch.get<Product>(item.sku);
    return product.is_on_sale && product.has_free(item.quantity);
  });
  if (!has_units || order.coupon.empty()) return has_units;
  const auto& coupon = batch.get<Coupon>(order.coupon);
  return check_uses_left(coupon, batch.find<CouponUse>(CouponUse::key_for(order.coupon, order.user_id))).has_value();
}

void take_holdings(store::Batch& batch, const Order& order) { move_holdings(batch, order, Direction::take); }

void emit_order_event(store::Batch& batch, std::string_view type, const Order& order) {
  json::Writer data = json::object();
  data.field("order_no", order.order_no)
      .field("user_id", order.user_id)
      .field("status", order.status)
      .field("amount", order.amount)
      .field("currency", order.currency);
  if (!order.provider_id.empty()) data.field("provider_id", order.provider_id);
  if (order.failure) data.field("failure", order.failure);
  const Id event_id = events::emit(batch, type, data.end_object().take());
  if (type != "order.created" && type != "order.paid" && type != "order.completed") {
    batch.edit(order).note_step(event_id, type);
  }
}

void move_to(store::Batch& batch, const Order& order, Status status) {
  if (order.status == Status::pending) close_attempts(batch, order);
  Order& changed = batch.edit(order);
  changed.status = status;
  changed.due_at.reset();
  if (status == Status::paid && order.kind == Kind::service) changed.due_at = order.accept_by();
  if (status == Status::completed) changed.completed_at = batch.now();
  emit_order_event(batch, "order." + std::string(name_of(status)), order);
}

void close_unpaid(store::Batch& batch, const Order& order, Status status) {
  move_holdings(batch, order, Direction::give_back);
  move_to(batch, order, status);
}

void mark_paid(store::Batch& batch, const Order& order, std::string_view payment_key) {
  if (!order.holds_stock()) take_holdings(batch, order);
  Order& changed = batch.edit(order);
  changed.paid_at = batch.now();
  changed.payment_key = payment_key;
  move_to(batch, order, Status::paid);
  if (order.kind != Kind::keys) return;
  deliver_keys(batch, order);
  move_to(batch, order, Status::completed);
}

void want_for_giving_up(store::Batch& batch, const Order& order) {
  if (order.amount > 0) batch.want<Payment>(order.payment_key);
  want_holdings(batch, order);
}

void give_up(store::Batch& batch, const Order& order, Failure failure) {
  move_holdings(batch, order, Direction::give_back);
  Order& changed = batch.edit(order);
  changed.failure = failure;
  changed.due_at.reset();
  emit_order_event(batch, "order.failed", order);
  refund_the_rest(batch, order);
  // A free order has no refund to wait for.
  if (order.amount == 0) move_to(batch, order, Status::refunded);
}

}  // namespace orderonce::shop
