#include "shop/payments/refunds.hpp"

#include <fmt/core.h>

#include "core/crypto.hpp"
#include "core/encoding.hpp"
#include "events/outbox.hpp"
#include "shop/fulfilment/ledger.hpp"
#include "shop/orders/lifecycle.hpp"
#include "shop/orders/order_step.hpp"

namespace orderonce::shop {
namespace {

using channels::NoticeResult;
using channels::RefundNotice;
using channels::RefundState;

Case case_about(store::Batch& batch, const Refund& refund, CaseKind kind, std::string_view what) {
  return {.kind = kind,
          .subject = refund.refund_no,
          .order_no = batch.get<Payment>(refund.payment_key).order_no,
          .amount = refund.amount,
          .detail = fmt::format("refund {} on {} {}", refund.refund_no, refund.channel, what)};
}

NoticeResult dispute(store::Batch& batch, const RefundNotice& notice, const Refund* refund, std::string_view why) {
  const bool is_new = open_case(
      batch, {.kind = CaseKind::refund_mismatch,
              .subject = notice.refund_no,
              .order_no = refund != nullptr ? batch.get<Payment>(refund->payment_key).order_no : "",
              .amount = notice.amount.value_or(refund != nullptr ? refund->amount : 0),
              .detail = fmt::format("refund {} was reported as {}, but {}", notice.refund_no,
                                    notice.state == RefundState::succeeded ? "paid out" : "not paid out", why)});
  return is_new ? NoticeResult::mismatch : NoticeResult::duplicate;
}

// The operator may have seen this very payout at the channel, or may have made another. Only they can tell.
NoticeResult dispute_marked_payout(store::Batch& batch, const Refund& refund) {
  batch.edit(refund).is_marked_paid = false;
  open_case_anew(
      batch, case_about(batch, refund, CaseKind::refund_mismatch,
                        "was reported as paid out after an operator had marked it so, and may have been paid twice"));
  return NoticeResult::mismatch;
}

void emit_refund_event(store::Batch& batch, std::string_view type, const Refund& refund) {
  const auto& payment = batch.get<Payment>(refund.payment_key);
  json::Writer data = json::object();
  data.field("order_no", payment.order_no)
      .field("refund_no", refund.refund_no)
      .field("channel", payment.channel)
      .field("transaction_id", payment.transaction_id)
      .field("amount", refund.amount)
      .field("currency", payment.currency);
  const Id event_id = events::emit(batch, type, data.end_object().take());
  if (payment.order_id) batch.edit(batch.get<Order>(*payment.order_id)).note_step(event_id, type);
}

// The one place where a refund's status changes, so that its order's totals and its cases follow.
void set_status(store::Batch& batch, const Refund& refund, RefundStatus status) {
  const auto share = [&](RefundStatus counted) { return refund.status == counted ? refund.amount : 0; };
  const Money was_refunding = share(RefundStatus::pending);
  if (!refund.waiting_since) close_refund_cases(batch, refund.refund_no);
  Refund& changed = batch.edit(refund);
  changed.status = status;
  changed.due_at = changed.waiting_since = status == RefundStatus::pending ? std::optional(batch.now()) : std::nullopt;
  changed.refusal.clear();
  if (status == RefundStatus::succeeded) emit_refund_event(batch, "refund.succeeded", refund);
  if (refund.is_surplus) return;

  Order& order = batch.edit(batch.get<Order>(refund.order_id));
  order.refunding += share(RefundStatus::pending) - was_refunding;
  if (status != RefundStatus::succeeded) return;
  order.refunded += refund.amount;
  resettle_after_refund(batch, order);
  if (order.refunded == order.amount) move_to(batch, order, Status::refunded);
}

void announce(store::Batch& batch, const Refund& refund) {
  // A merchant who pays out what is requested must never hear that of a refund which the channel pays.
  emit_refund_event(batch, channels::pays_refunds_itself(refund.channel) ? "refund.started" : "refund.requested",
                    refund);
}

const Refund& add_refund(store::Batch& batch, const Payment& payment, Money amount) {
  const Id id = new_id();
  const Refund& refund = batch.insert(Refund{.id = id,
                                             .refund_no = new_public_number(id),
                                             .order_id = payment.order_id.value_or(0),
                                             .payment_key = payment.payment_key,
                                             .channel = payment.channel,
                                             .amount = amount,
                                             .is_surplus = payment.result != NoticeResult::applied,
                                             .due_at = batch.now(),
                                             .waiting_since = batch.now()});
  announce(batch, refund);
  return refund;
}

NoticeResult note_progress(store::Batch& batch, const Refund& refund, const RefundNotice& notice) {
  if (refund.status != RefundStatus::pending) return NoticeResult::duplicate;
  Refund& changed = batch.edit(refund);
  changed.is_accepted = true;
  changed.refusal.clear();
  if (notice.state == RefundState::stuck) {
    escalate_refund(batch, refund, CaseKind::refund_stuck,
                    "cannot reach the buyer, and must be handled at the channel");
  }
  return NoticeResult::applied;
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
  const Refund& refund = add_refund(batch, payment, amount);
  if (!refund.is_surplus) batch.edit(order).refunding += amount;
  return refund;
}

void refund_the_rest(store::Batch& batch, const Order& order) {
  if (order.left_to_refund() > 0)
    start_refund(batch, order, batch.get<Payment>(order.payment_key), order.left_to_refund());
}

const Refund& return_payment(store::Batch& batch, const Payment& payment) {
  return add_refund(batch, payment, payment.amount);
}

const Refund* find_refund(store::Batch& batch, std::string_view refund_no) {
  const auto* refund = batch.find<Refund>(id_in_public_number(refund_no).value_or(0));
  return refund != nullptr && refund->refund_no == refund_no ? refund : nullptr;
}

bool is_replaced(store::Batch& batch, const Refund& failed) {
  if (failed.retried_at) return true;
  if (!failed.is_surplus && failed.amount > batch.get<Order>(failed.order_id).left_to_refund()) return true;
  // A request does not say whether it repeats a refund that failed, so any later one may.
  return !batch
              .select<Refund>("order_id = ? AND payment_key = ? AND id > ? AND status <> ?",
                              {failed.order_id, failed.payment_key, failed.id, RefundStatus::failed})
              .empty();
}

void retry_refund(store::Batch& batch, const Refund& refund) {
  const auto& payment = batch.get<Payment>(refund.payment_key);
  if (refund.status == RefundStatus::pending || !refund.is_accepted) {
    set_status(batch, refund, RefundStatus::pending);
    announce(batch, refund);
    return;
  }
  // On Galera this write also conflicts with a success that another node records now.
  batch.edit(refund).retried_at = batch.now();
  if (refund.is_surplus) {
    return_payment(batch, payment);
  } else {
    start_refund(batch, batch.get<Order>(refund.order_id), payment, refund.amount);
  }
}

void mark_refund_paid_out(store::Batch& batch, const Refund& refund) {
  batch.edit(refund).is_marked_paid = true;
  set_status(batch, refund, RefundStatus::succeeded);
}

void escalate_refund(store::Batch& batch, const Refund& refund, CaseKind kind, std::string_view why) {
  if (!refund.waiting_since) return;
  batch.edit(refund).waiting_since.reset();
  open_case(batch, case_about(batch, refund, kind, why));
}

NoticeResult settle_refund(store::Batch& batch, std::string_view channel, const RefundNotice& notice) {
  const Refund* refund = find_refund(batch, notice.refund_no);
  if (refund == nullptr || refund->channel != channel) {
    return dispute(batch, notice, nullptr, "this channel has no such refund");
  }
  if (!notice.fault.empty()) return dispute(batch, notice, refund, notice.fault);
  if (notice.amount.value_or(refund->amount) != refund->amount) {
    return dispute(batch, notice, refund, fmt::format("its amount is {}", refund->amount));
  }
  if (notice.state == RefundState::pending || notice.state == RefundState::stuck) {
    return note_progress(batch, *refund, notice);
  }

  const RefundStatus reported = notice.state == RefundState::succeeded ? RefundStatus::succeeded : RefundStatus::failed;
  // After a retry the refund is pending again, and only its id tells an old failure from a new one.
  const std::string failure_line = notice.message_id.empty() ? "" : to_hex(sha256(notice.message_id)) + '\n';
  if (reported == RefundStatus::failed && !failure_line.empty() && refund->applied_failures.contains(failure_line)) {
    return NoticeResult::duplicate;
  }
  if (reported == RefundStatus::succeeded && refund->is_marked_paid) return dispute_marked_payout(batch, *refund);
  if (refund->status == reported) return NoticeResult::duplicate;
  if (refund->status == RefundStatus::succeeded) return dispute(batch, notice, refund, "it was paid out");
  // One that failed may have been paid out on a later try, unless the same money has been refunded anew.
  if (refund->status == RefundStatus::failed && is_replaced(batch, *refund)) {
    return dispute(batch, notice, refund, "it had failed, and other refunds may have taken its place");
  }

  batch.edit(*refund).is_accepted = notice.state != RefundState::refused;
  set_status(batch, *refund, reported);
  if (reported == RefundStatus::failed) {
    batch.edit(*refund).applied_failures += failure_line;
    open_case(batch, case_about(batch, *refund, CaseKind::refund_failed,
                                notice.cause.empty() ? "failed" : "failed: " + notice.cause));
  }
  return NoticeResult::applied;
}

guard::ParsedWrite request_refund(http::Call& call, Fields& body) {
  return std::make_unique<RequestRefund>(call, body.integer("amount", {1, kMaxAmount}));
}

}  // namespace orderonce::shop
