#pragma once

#include "shop/orders/pricing.hpp"
#include "shop/shop.hpp"

namespace orderonce::shop {

// An order that may still be unpaid or recent.
struct OpenOrder {
  Id id = 0;
  std::int64_t purchase = 0;  // see `purchase_of`
  Instant matters_until;
};
std::string pack(const std::vector<OpenOrder>& orders);
void unpack(std::string_view text, std::vector<OpenOrder>& orders);

// One row that every new order of a buyer locks and rewrites, so that two nodes cannot both find "no such order
// yet". Paying and cancelling leave it alone. It also heads the chain of the buyer's orders, which saves each order
// a second insert at a random place.
struct Buyer {
  static constexpr store::TableSpec kTable{"buyers", store::LockOrder::buyers};

  std::string user_id;
  Id last_order_id = 0;
  std::vector<OpenOrder> open_orders;  // oldest first
  bool is_blocked = false;

  // A row of the same kind counts the unpaid orders of the guests at one address. No buyer's id has a tab.
  static std::string id_for_address(std::string_view address) { return std::string("\t").append(address); }

  store::Key key() const { return user_id; }
  void columns(store::Columns& column) {
    column.fixed("user_id", user_id)
        .changing("last_order_id", last_order_id)
        .changing("open_orders", open_orders)
        .changing("blocked", is_blocked);
  }
};

// Equal for the same provider and set of SKUs, whatever their order and quantities.
std::int64_t purchase_of(const OrderRequest& request);
// Whether an order stands in the way of a new one for the same purchase.
bool blocks_repeat(const Order& order, Millis repeat_window, Instant time);

// The rules that look at a buyer's earlier orders. They load those only when they could matter.
class History {
 public:
  // `unpaid_cap` is zero for none.
  History(std::string user_id, std::int64_t purchase, Millis repeat_window, std::int64_t unpaid_cap)
      : user_id_(std::move(user_id)), purchase_(purchase), repeat_window_(repeat_window), unpaid_cap_(unpaid_cap) {}

  void prefetch(store::Batch& batch) const;
  // The newest order that blocks this purchase, if any.
  const Order* find_blocking(store::Batch& batch) const;
  bool is_at_unpaid_cap(store::Batch& batch) const;
  // Returns the id of the order before it.
  Id add(store::Batch& batch, const Order& order) const;

 private:
  bool may_block(const OpenOrder& open, Instant time) const;
  bool may_be_at_cap(const Buyer& buyer, Instant time) const;

  std::string user_id_;
  std::int64_t purchase_;
  Millis repeat_window_;
  std::int64_t unpaid_cap_;
};

}  // namespace orderonce::shop
