#pragma once

#include "shop/orders/order.hpp"
#include "store/batch.hpp"

namespace orderonce::shop {

// The order is leaving `pending`. No route opens payment attempts yet, so there are none to close.
inline void close_attempts(store::Batch& /*batch*/, const Order& /*order*/) {}

}  // namespace orderonce::shop
