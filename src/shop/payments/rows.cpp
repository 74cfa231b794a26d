#include "shop/payments/rows.hpp"

namespace orderonce::shop {

void Payment::columns(store::Columns& column) {
  column.fixed("payment_key", payment_key)
      .fixed("id", id)
      .fixed("channel", channel)
      .fixed("transaction_id", transaction_id)
      .fixed("order_no", order_no)
      .fixed("order_id", order_id)
      .fixed("amount", amount)
      .fixed("currency", currency)
      .fixed("result", result);
}

void Refund::columns(store::Columns& column) {
  column.fixed("id", id)
      .fixed("refund_no", refund_no)
      .fixed("order_id", order_id)
      .fixed("payment_key", payment_key)
      .fixed("channel", channel)
      .fixed("amount", amount)
      .fixed("surplus", is_surplus)
      .changing("status", status)
      .changing("accepted", is_accepted)
      .changing("due_at", due_at)
      .changing("waiting_since", waiting_since)
      .changing("retried_at", retried_at)
      .changing("sent_at", sent_at)
      .changing("refusal", refusal)
      .changing("applied_failures", applied_failures)
      .changing("marked_paid", is_marked_paid);
}

std::string currency_of_payment(store::Reader& reader, std::string_view payment_key) {
  return reader.find<Payment>(payment_key).value_or(Payment()).currency;
}

void write_payment(json::Writer& out, const Payment& payment) {
  out.field("channel", payment.channel)
      .field("transaction_id", payment.transaction_id)
      .field("amount", payment.amount)
      .field("currency", payment.currency)
      .field("result", payment.result)
      .field("created_at", time_of(payment.id));
}

void write_refund(json::Writer& out, const Refund& refund) {
  out.field("refund_no", refund.refund_no).field("amount", refund.amount).field("status", refund.status);
}

}  // namespace orderonce::shop
