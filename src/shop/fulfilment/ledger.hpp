#pragma once

#include "shop/orders/order.hpp"
#include "store/batch.hpp"

namespace orderonce::shop {

// `order.refunded` has just risen. No booking is settled yet, so there is nothing to post.
inline void resettle_after_refund(store::Batch& /*batch*/, const Order& /*order*/) {}

}  // namespace orderonce::shop
