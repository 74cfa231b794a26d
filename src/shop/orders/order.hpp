#pragma once

#include "shop/catalogue/product.hpp"
#include "store/reader.hpp"

namespace orderonce::shop {

enum class Status : std::uint8_t { pending, paid, accepted, completed, cancelled, expired, refunded };
constexpr auto names_of(Status /*tag*/) {
  return names("pending", "paid", "accepted", "completed", "cancelled", "expired", "refunded");
}

// Why a paid order will not be fulfilled.
enum class Failure : std::uint8_t { reported, declined, not_accepted };
constexpr auto names_of(Failure /*tag*/) { return names("reported", "declined", "not_accepted"); }

struct Item {
  std::string sku;
  std::int64_t quantity = 0;
  Money unit_price = 0;
};
std::string pack(const std::vector<Item>& items);
void unpack(std::string_view text, std::vector<Item>& items);

// Something that happened to an order.
struct Step {
  Id event_id = 0;
  std::string type;  // of that event
};

// Its key, its items and all that its first reply showed are on this one row, which is most of what an order costs.
struct Order {
  static constexpr store::TableSpec kTable{"orders", store::LockOrder::orders};

  Id id = 0;
  std::string order_no;
  std::string request_key;  // see `request_key_for`
  store::Blob content;      // the fingerprint of the request that made it
  std::string user_id;
  Id previous_id = 0;  // the buyer's order before this one
  Kind kind = Kind::goods;
  std::vector<Item> items;
  Money amount = 0;
  Money discount = 0;
  std::string currency;
  std::string coupon;
  std::string requested_provider;
  std::string game;
  std::int64_t commission_bps = 0;
  std::string metadata;
  Instant created_at;
  Instant pay_by;
  std::int64_t accept_within_ms = 0;  // of a booking, from its payment

  Status status = Status::pending;
  std::string provider_id;
  std::optional<Instant> due_at;  // when it lapses if nothing happens first
  std::optional<Instant> paid_at;
  std::int64_t attempts = 0;     // to pay it, so that an order with none costs no look-up
  std::string payment_key;       // of the payment that paid it
  Money refunded = 0;            // confirmed
  Money refunding = 0;           // pending
  std::string former_providers;  // a line for each who declined the booking, or lost it to another
  std::optional<Instant> completed_at;
  // It outlasts a refund that fails, so that what was given up is not delivered after all.
  std::optional<Failure> failure;
  // A line for each event whose time no other column gives, so that an order's events are found with no index.
  std::string steps;

  void note_step(Id event_id, std::string_view type);
  std::vector<Step> noted_steps() const;

  std::string_view request_no() const { return std::string_view(request_key).substr(0, request_key.find('\t')); }
  bool is_closed_unpaid() const { return status == Status::cancelled || status == Status::expired; }
  // Whether its units and its coupon use are taken.
  bool holds_stock() const { return !is_closed_unpaid() && !failure; }
  bool is_payable(Instant time) const { return status == Status::pending && time < pay_by; }
  Money left_to_refund() const { return paid_at ? amount - refunded - refunding : 0; }
  // It was paid and is called off. A refund that is on its way counts as one that has arrived.
  bool is_undone() const {
    return failure || status == Status::refunded || (paid_at && amount > 0 && left_to_refund() == 0);
  }
  Instant accept_by() const { return paid_at.value_or(pay_by) + Millis(accept_within_ms); }

  store::Key key() const { return id; }
  void columns(store::Columns& column);
};

// The unique index on this is the promise of one order for a buyer and a key. The key comes first, so that an order
// can be found by it alone, and so that tokens, which begin with the time, append.
inline std::string request_key_for(std::string_view key, std::string_view user_id) {
  return std::string(key).append("\t").append(user_id);
}

// The same rows, found by their key. Only what never changes may be used, since they are not locked.
struct OrderByKey {
  static constexpr store::TableSpec kTable{"orders", store::LockOrder::idempotency_keys, false};

  Order order;

  store::Key key() const { return order.request_key; }
  void columns(store::Columns& column);
};

void write_order(json::Writer& out, const Order& order);
// The reply to the request that made it, byte for byte, whatever has happened since.
std::string order_as_created(const Order& order);

// The order, if its number is the one asked for and `user_id`, when not empty, is its buyer's. Else `not_found`.
Result<const Order*> visible_order(const Order* found, std::string_view order_no, std::string_view user_id);
Result<Order> read_visible_order(store::Reader& reader, std::string_view order_no, std::string_view user_id);
// No order has the id of a malformed number.
inline Id order_id_in(std::string_view order_no) { return id_in_public_number(order_no).value_or(0); }

}  // namespace orderonce::shop
