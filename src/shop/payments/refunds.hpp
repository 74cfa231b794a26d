#pragma once

#include "guard/once.hpp"
#include "shop/orders/order.hpp"
#include "shop/payments/rows.hpp"

namespace orderonce::shop {

// Starts to return part of a payment, and emits `refund.requested`. For the payment that paid the order, the amount
// must be within what is left to refund.
const Refund& start_refund(store::Batch& batch, const Order& order, const Payment& payment, Money amount);

// Starts one refund of all that is left of a paid order, if anything is.
void refund_the_rest(store::Batch& batch, const Order& order);

channels::NoticeResult settle_refund(store::Batch& batch, std::string_view channel,
                                     const channels::RefundNotice& notice);

guard::ParsedWrite request_refund(http::Call& call, Fields& body);

}  // namespace orderonce::shop
