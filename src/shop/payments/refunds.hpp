#pragma once

#include "guard/once.hpp"
#include "shop/orders/order.hpp"
#include "shop/payments/cases.hpp"
#include "shop/payments/rows.hpp"

namespace orderonce::shop {

// Starts to return part of a payment, and emits its event. For the payment that paid the order, the amount
// must be within what is left to refund.
const Refund& start_refund(store::Batch& batch, const Order& order, const Payment& payment, Money amount);

// Starts one refund of all that is left of a paid order, if anything is.
void refund_the_rest(store::Batch& batch, const Order& order);

// Starts to return the whole of a payment that paid no order.
const Refund& return_payment(store::Batch& batch, const Payment& payment);

// Null if there is none of that number.
const Refund* find_refund(store::Batch& batch, std::string_view refund_no);
// Whether the money of a failed refund may since have been refunded anew.
bool is_replaced(store::Batch& batch, const Refund& failed);
// Asks once more for a refund that is pending, or has failed and is not replaced.
void retry_refund(store::Batch& batch, const Refund& refund);
// Takes an operator's word that a refund which is pending, or has failed and is not replaced, reached the buyer.
void mark_refund_paid_out(store::Batch& batch, const Refund& refund);
// Puts a pending refund before an operator, unless it is there already.
void escalate_refund(store::Batch& batch, const Refund& refund, CaseKind kind, std::string_view why);

// Acts on what a notice, a call or an operator says of a refund.
channels::NoticeResult settle_refund(store::Batch& batch, std::string_view channel,
                                     const channels::RefundNotice& notice);

guard::ParsedWrite request_refund(http::Call& call, Fields& body);

}  // namespace orderonce::shop
