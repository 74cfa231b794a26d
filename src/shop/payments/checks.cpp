#include "shop/payments/checks.hpp"

namespace orderonce::shop {
namespace {

void check_payments(store::Reader& reader, store::Findings& findings) {
  report_rows(reader, findings, "transaction {} was acted on more than once",
              "SELECT transaction_id FROM payments WHERE result <> 'mismatch' GROUP BY channel, transaction_id "
              "HAVING COUNT(*) > 1");
  report_rows(reader, findings, "transaction {} is recorded as applied, but did not pay its order",
              "SELECT p.transaction_id FROM payments p LEFT JOIN orders o ON o.id = p.order_id "
              "AND o.payment_key = p.payment_key AND o.amount = p.amount AND o.paid_at IS NOT NULL "
              "WHERE p.result = 'applied' AND o.id IS NULL");
  report_rows(
      reader, findings, "order {} is paid, but no payment paid it",
      "SELECT o.order_no FROM orders o LEFT JOIN payments p ON p.payment_key = o.payment_key "
      "AND p.order_id = o.id AND p.result = 'applied' WHERE o.paid_at IS NOT NULL AND o.amount > 0 AND p.id IS NULL");
  report_rows(
      reader, findings, "transaction {} is surplus, but has no refund of its amount",
      "SELECT p.transaction_id FROM payments p WHERE p.result = 'refund_due' AND 0 = (SELECT COUNT(*) "
      "FROM refunds r WHERE r.order_id = p.order_id AND r.payment_key = p.payment_key AND r.amount = p.amount)");
  report_rows(reader, findings, "transaction {} is a mismatch that no operator was shown",
              "SELECT p.transaction_id FROM payments p WHERE p.result = 'mismatch' "
              "AND NOT EXISTS (SELECT 1 FROM cases c WHERE c.subject = p.payment_key)");
  report_rows(reader, findings, "transaction {} has no known result",
              "SELECT transaction_id FROM payments WHERE result NOT IN ('applied', 'refund_due', 'mismatch')");
}

void check_refunds(store::Reader& reader, store::Findings& findings) {
  report_rows(reader, findings, "refund {} returns no recorded payment",
              "SELECT r.refund_no FROM refunds r LEFT JOIN payments p ON p.payment_key = r.payment_key "
              "AND COALESCE(p.order_id, 0) = r.order_id AND p.channel = r.channel AND (p.result <> 'applied') = "
              "r.surplus WHERE p.id IS NULL");
  report_rows(reader, findings, "order {} has refund totals that its refunds do not give",
              "SELECT o.order_no FROM orders o LEFT JOIN (SELECT order_id, "
              "SUM(CASE WHEN status = 'succeeded' THEN amount ELSE 0 END) AS confirmed, "
              "SUM(CASE WHEN status = 'pending' THEN amount ELSE 0 END) AS pending "
              "FROM refunds WHERE surplus = 0 GROUP BY order_id) r ON r.order_id = o.id "
              "WHERE o.refunded <> COALESCE(r.confirmed, 0) OR o.refunding <> COALESCE(r.pending, 0)");
  report_rows(reader, findings, "order {} is refunded past its amount, or its status does not show its refunds",
              "SELECT order_no FROM orders WHERE refunded + refunding > amount "
              "OR (amount > 0 AND (refunded = amount) <> (status = 'refunded'))");
  report_rows(reader, findings, "transaction {} is refunded past its amount",
              "SELECT p.transaction_id FROM refunds r JOIN payments p ON p.payment_key = r.payment_key "
              "WHERE r.status <> 'failed' GROUP BY p.id, p.transaction_id, p.amount HAVING SUM(r.amount) > p.amount");
}

void check_follow_up(store::Reader& reader, store::Findings& findings) {
  report_rows(
      reader, findings, "refund {} is pending, but nothing will follow it up",
      "SELECT r.refund_no FROM refunds r WHERE r.status = 'pending' AND (r.due_at IS NULL OR (r.waiting_since IS NULL "
      "AND NOT EXISTS (SELECT 1 FROM cases c WHERE c.subject = r.refund_no AND c.state = 'open')))");
  report_rows(reader, findings, "refund {} failed, and no operator was shown it",
              "SELECT r.refund_no FROM refunds r WHERE r.status = 'failed' "
              "AND NOT EXISTS (SELECT 1 FROM cases c WHERE c.subject = r.refund_no AND c.kind = 'refund_failed')");
}

void check_attempts(store::Reader& reader, store::Findings& findings) {
  report_rows(reader, findings, "attempt {} is open, but its order is not pending",
              "SELECT a.attempt_no FROM attempts a LEFT JOIN orders o ON o.id = a.order_id "
              "WHERE o.id IS NULL OR (a.state = 'open' AND o.status <> 'pending')");
  report_rows(reader, findings, "order {} does not know all its attempts",
              "SELECT o.order_no FROM orders o LEFT JOIN (SELECT order_id, COUNT(*) AS made FROM attempts "
              "GROUP BY order_id) a ON a.order_id = o.id WHERE o.attempts <> COALESCE(a.made, 0)");
  report_rows(reader, findings, "attempt {} is open beside another for the same way to pay",
              "SELECT MIN(attempt_no) FROM attempts WHERE state = 'open' GROUP BY order_id, channel, method, payer "
              "HAVING COUNT(*) > 1");
  report_rows(reader, findings, "attempt {} is waiting to be closed, but nothing will close it",
              "SELECT attempt_no FROM attempts WHERE state = 'closing' AND due_at IS NULL");
  report_rows(reader, findings, "attempt {} is paid, but no payment is recorded",
              "SELECT a.attempt_no FROM attempts a WHERE a.state = 'paid' "
              "AND NOT EXISTS (SELECT 1 FROM payments p WHERE p.order_id = a.order_id AND p.channel = a.channel)");
}

}  // namespace

std::vector<store::Check> payment_checks() {
  return {{"every payment paid an order, is refunded, or stands before an operator", check_payments},
          {"refunds stay within their payments", check_refunds},
          {"every unsettled refund is followed up, or stands before an operator", check_follow_up},
          {"payment attempts end with their order", check_attempts}};
}

}  // namespace orderonce::shop
