#include "shop/fulfilment/routes.hpp"

namespace orderonce::shop {
namespace {

void check_progress(store::Reader& reader, store::Findings& findings) {
  report_rows(reader, findings, "order {} has a status that does not fit its time of completion",
              "SELECT order_no FROM orders WHERE status <> 'refunded' "
              "AND (status = 'completed') <> (completed_at IS NOT NULL)");
  report_rows(reader, findings, "order {} is accepted or settled with no provider",
              "SELECT order_no FROM orders WHERE provider_id = '' "
              "AND (status = 'accepted' OR (kind = 'service' AND completed_at IS NOT NULL))");
  report_rows(reader, findings, "booking {} would wait for a provider for ever",
              "SELECT order_no FROM orders WHERE kind = 'service' AND status = 'paid' AND failure IS NULL "
              "AND due_at IS NULL");
  // A refund that has failed was still started, and stands before an operator.
  report_rows(reader, findings, "order {} failed, but was completed or is not being refunded",
              "SELECT o.order_no FROM orders o WHERE o.failure IS NOT NULL AND (o.completed_at IS NOT NULL "
              "OR (o.amount = 0 AND o.status <> 'refunded') OR o.amount > "
              "(SELECT COALESCE(SUM(r.amount), 0) FROM refunds r WHERE r.order_id = o.id AND r.surplus = 0))");
}

void check_ledger(store::Reader& reader, store::Findings& findings) {
  report_rows(reader, findings, "a ledger entry of order {} does not add up",
              "SELECT order_no FROM ledger WHERE net <> commission + earning");
  report_rows(reader, findings, "a ledger entry of order {} is for no booking that its provider completed",
              "SELECT l.order_no FROM ledger l LEFT JOIN orders o ON o.id = l.order_id AND o.order_no = l.order_no "
              "AND o.provider_id = l.provider_id AND o.kind = 'service' AND o.completed_at IS NOT NULL "
              "WHERE o.id IS NULL");
  // The commission is rounded down when less than one unit of the exact share is left over.
  report_rows(reader, findings, "booking {} is not settled once, at its amount less its refunds and at its rate",
              "SELECT o.order_no FROM orders o LEFT JOIN (SELECT order_id, COUNT(*) AS entries, "
              "MAX(ordinal) AS newest, SUM(net) AS net, SUM(commission) AS commission FROM ledger GROUP BY order_id) l "
              "ON l.order_id = o.id WHERE o.kind = 'service' AND o.completed_at IS NOT NULL AND (l.order_id IS NULL "
              "OR l.entries <> l.newest + 1 OR l.net <> o.amount - o.refunded "
              "OR l.net * o.commission_bps - l.commission * 10000 NOT BETWEEN 0 AND 9999)");
}

}  // namespace

std::vector<store::Check> fulfilment_checks() {
  return {{"every paid order is fulfilled, waiting or being refunded", check_progress},
          {"the ledger balances with the completed bookings", check_ledger}};
}

}  // namespace orderonce::shop
