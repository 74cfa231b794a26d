#pragma once

#include <span>

#include "core/fields.hpp"
#include "shop/catalogue/coupon.hpp"
#include "shop/orders/order.hpp"

namespace orderonce::shop {

struct OrderRequest {
  std::vector<Item> items;  // without prices
  std::string coupon;
  std::string provider_id;
  std::optional<Money> expected_amount;
  std::string repeat_of;
  std::string metadata;
};

OrderRequest read_order_request(Fields& body);

// The rows that a request names. Null where there is none.
struct Offer {
  std::vector<const Product*> products;  // one for each item
  const Coupon* coupon = nullptr;
  const CouponUse* coupon_use = nullptr;
};

// An order with its items, prices and terms filled in, or why it cannot be sold.
Result<Order> price_order(const OrderRequest& request, const Offer& offer, Instant time);

}  // namespace orderonce::shop
