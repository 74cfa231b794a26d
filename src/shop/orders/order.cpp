#include "shop/orders/order.hpp"

#include <fmt/core.h>

#include "core/crypto.hpp"
#include "core/text.hpp"

namespace orderonce::shop {
namespace {

Status status_when_created(const Order& order) {
  if (order.amount > 0) return Status::pending;
  return order.kind == Kind::keys ? Status::completed : Status::paid;
}

// Stored keys replay through this, so members are never renamed or reordered.
void write_with_state(json::Writer& out, const Order& order, Status status, std::string_view provider_id) {
  out.field("order_no", order.order_no)
      .field("request_no", order.request_no())
      .field("user_id", order.user_id)
      .field("status", status)
      .field("kind", order.kind);
  out.name("items").begin_array();
  for (const Item& item : order.items) {
    out.begin_object().field("sku", item.sku).field("quantity", item.quantity).field("unit_price", item.unit_price);
    out.end_object();
  }
  out.end_array()
      .field("amount", order.amount)
      .field("discount", order.discount)
      .field("currency", order.currency)
      .field_or_null("provider_id", provider_id)
      .field_or_null("game", order.game)
      .field("created_at", order.created_at)
      .field("pay_by", order.pay_by);
  if (!order.coupon.empty()) out.field("coupon", order.coupon);
  if (!order.metadata.empty()) out.name("metadata").raw(order.metadata);
}

void visit_fixed_columns(Order& order, store::Columns& column) {
  column.fixed("order_no", order.order_no)
      .fixed("content", order.content)
      .fixed("user_id", order.user_id)
      .fixed("previous_id", order.previous_id)
      .fixed("kind", order.kind)
      .fixed("items", order.items)
      .fixed("amount", order.amount)
      .fixed("discount", order.discount)
      .fixed("currency", order.currency)
      .fixed("coupon", order.coupon)
      .fixed("requested_provider", order.requested_provider)
      .fixed("game", order.game)
      .fixed("commission_bps", order.commission_bps)
      .fixed("metadata", order.metadata)
      .fixed("created_at", order.created_at)
      .fixed("pay_by", order.pay_by)
      .fixed("accept_within_ms", order.accept_within_ms);
}

}  // namespace

// A line for each item. A SKU holds no control character.
std::string pack(const std::vector<Item>& items) {
  std::string text;
  for (const Item& item : items) text += fmt::format("{}\t{}\t{}\n", item.sku, item.quantity, item.unit_price);
  return text;
}

void unpack(std::string_view text, std::vector<Item>& items) {
  while (!text.empty()) {
    const std::string_view sku = take_until(text, '\t');
    const auto quantity = parse_integer(take_until(text, '\t'));
    const auto unit_price = parse_integer(take_until(text, '\n'));
    if (!quantity || !unit_price) throw std::runtime_error("an order's items cannot be read");
    items.push_back({std::string(sku), *quantity, *unit_price});
  }
}

void Order::columns(store::Columns& column) {
  visit_fixed_columns(*this, column.fixed("id", id).fixed("request_key", request_key));
  column.changing("status", status)
      .changing("provider_id", provider_id)
      .changing("due_at", due_at)
      .changing("paid_at", paid_at)
      .changing("attempts", attempts)
      .changing("payment_key", payment_key)
      .changing("refunded", refunded)
      .changing("refunding", refunding)
      .changing("former_providers", former_providers)
      .changing("completed_at", completed_at)
      .changing("failure", failure)
      .changing("steps", steps);
}

void Order::note_step(Id event_id, std::string_view type) { steps += fmt::format("{} {}\n", event_id, type); }

std::vector<Step> Order::noted_steps() const {
  std::vector<Step> noted;
  for (std::string_view rest = steps; !rest.empty();) {
    const Id event_id = parse_integer(take_until(rest, ' ')).value_or(0);
    noted.push_back({event_id, std::string(take_until(rest, '\n'))});
  }
  return noted;
}

void OrderByKey::columns(store::Columns& column) {
  visit_fixed_columns(order, column.fixed("request_key", order.request_key));
}

void write_order(json::Writer& out, const Order& order) {
  write_with_state(out, order, order.status, order.provider_id);
  if (order.status == Status::paid && order.due_at) out.field("accept_by", order.due_at);
  if (order.completed_at) out.field("completed_at", order.completed_at);
  if (order.failure) out.field("failure", order.failure);
}

std::string order_as_created(const Order& order) {
  json::Writer out = json::object();
  write_with_state(out, order, status_when_created(order), order.requested_provider);
  return out.end_object().take();
}

Result<const Order*> visible_order(const Order* found, std::string_view order_no, std::string_view user_id) {
  if (found == nullptr || !secrets_equal(found->order_no, order_no) ||
      (!user_id.empty() && found->user_id != user_id)) {
    return fail(Code::not_found, "there is no such order");
  }
  return found;
}

Result<Order> read_visible_order(store::Reader& reader, std::string_view order_no, std::string_view user_id) {
  const auto found = reader.find<Order>(order_id_in(order_no));
  const auto visible = visible_order(found ? &*found : nullptr, order_no, user_id);
  if (!visible) return fail(visible);
  return **visible;
}

}  // namespace orderonce::shop
