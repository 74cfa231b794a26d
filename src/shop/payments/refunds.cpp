#include "shop/payments/refunds.hpp"

#include <fmt/core.h>

#include "events/outbox.hpp"
#include "shop/fulfilment/ledger.hpp"
#include "shop/orders/lifecycle.hpp"
#include "shop/orders/order_step.hpp"
#include "shop/payments/cases.hpp"

namespace orderonce::shop {
namespace {

using channels::NoticeResult;

NoticeResult dispute(store::Batch& batch, const channels::RefundNotice& notice, const Order* order, Money amount,
                     std::string_view why) {
  const bool is_new = open_case(batch, {.kind = CaseKind::refund_mismatch,
                                        .subject = notice.refund_no,
                                        .order_no = order != nullptr ? order->order_no : "",
                                        .amount = amount,
                                        .detail = fmt::format("refund {} was reported as {}, but {}", notice.refund_no,
                                                              notice.has_succeeded ? "paid out" : "failed", why)});
  return is_new ? NoticeResult::mismatch : NoticeResult::duplicate;
}

class RequestRefund final : public OrderStep {
 public:
  RequestRefund(const http::Call& call, Money amount) : OrderStep(call), amount_(amount) {}

 private:
  bool moves_money() const override { return true; }

  void prefetch_for(store::Batch& batch, const Order& order) override { batch.want<Payment>(order.payment_key); }

  Result<guard::Reply> decide_for(store::Batch& batch, const Order& order) override {
    if (amount_ > order.left_to_refund())
      return wrong_state(order, fmt::format("{} is left to refund", order.left_to_refund()));
    const Refund& refund = start_refund(batch, order, batch.get<Payment>(order.payment_key), amount_);
    return guard::Reply{201, json::object_of(refund, write_refund), order.order_no};
  }

  Money amount_;
};

}  // namespace

const Refund& start_refund(store::Batch& batch, const Order& order, const Payment& payment, Money amount) {
  const Id id = new_id();
  const Refund& refund = batch.insert(Refund{.id = id,
                                             .refund_no = new_public_number(id),
                                             .order_id = order.id,
                                             .payment_key = payment.payment_key,
                                             .channel = payment.channel,
                                             .amount = amount,
                                             .is_surplus = payment.payment_key != order.payment_key});
  if (!refund.is_surplus) batch.edit(order).refunding += amount;

  json::Writer data = json::object();
  data.field("order_no", order.order_no)
      .field("refund_no", refund.refund_no)
      .field("channel", payment.channel)
      .field("transaction_id", payment.transaction_id)
      .field("amount", amount)
      .field("currency", payment.currency);
  events::emit(batch, "refund.requested", data.end_object().take());
  return refund;
}

void refund_the_rest(store::Batch& batch, const Order& order) {
  if (order.left_to_refund() > 0)
    start_refund(batch, order, batch.get<Payment>(order.payment_key), order.left_to_refund());
}

NoticeResult settle_refund(store::Batch& batch, std::string_view channel, const channels::RefundNotice& notice) {
  const auto* refund = batch.find<Refund>(id_in_public_number(notice.refund_no).value_or(0));
  if (refund == nullptr || refund->refund_no != notice.refund_no || refund->channel != channel) {
    return dispute(batch, notice, nullptr, 0, "this channel has no such refund");
  }
  const RefundStatus reported = notice.has_succeeded ? RefundStatus::succeeded : RefundStatus::failed;
  if (refund->status == reported) return NoticeResult::duplicate;
  const auto& order = batch.get<Order>(refund->order_id);
  if (refund->status == RefundStatus::succeeded)
    return dispute(batch, notice, &order, refund->amount, "it was paid out");
  // One that failed may have been paid out on a later try, unless the same money has been refunded anew.
  const bool was_pending = refund->status == RefundStatus::pending;
  if (!was_pending && !refund->is_surplus && refund->amount > order.left_to_refund()) {
    return dispute(batch, notice, &order, refund->amount, "it had failed, and other refunds have taken its place");
  }

  batch.edit(*refund).status = reported;
  if (!refund->is_surplus) {
    Order& changed = batch.edit(order);
    if (was_pending) changed.refunding -= refund->amount;
    if (notice.has_succeeded) changed.refunded += refund->amount;
    if (notice.has_succeeded) resettle_after_refund(batch, order);
    if (order.refunded == order.amount) move_to(batch, order, Status::refunded);
  }
  if (!notice.has_succeeded) {
    open_case(batch, {.kind = CaseKind::refund_failed,
                      .subject = refund->refund_no,
                      .order_no = order.order_no,
                      .amount = refund->amount,
                      .detail = fmt::format("refund {} failed", refund->refund_no)});
  }
  return NoticeResult::applied;
}

guard::ParsedWrite request_refund(http::Call& call, Fields& body) {
  return std::make_unique<RequestRefund>(call, body.integer("amount", {1, kMaxAmount}));
}

}  // namespace orderonce::shop
