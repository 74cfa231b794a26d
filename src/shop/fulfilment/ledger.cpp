#include "shop/fulfilment/ledger.hpp"

namespace orderonce::shop {
namespace {

Split split_of(const Order& order) {
  const Money net = order.amount - order.refunded;
  const Money commission = net * order.commission_bps / kWholeInBasisPoints;
  return {.net = net, .commission = commission, .earning = net - commission};
}

// The whole is split again each time: splitting each refund by itself would let the roundings add up.
void post_difference(store::Batch& batch, const Order& order, const std::vector<const LedgerEntry*>& earlier) {
  Split change = split_of(order);
  for (const LedgerEntry* entry : earlier) {
    change.net -= entry->change.net;
    change.commission -= entry->change.commission;
    change.earning -= entry->change.earning;
  }
  batch.insert(LedgerEntry{.id = new_id(),
                           .order_id = order.id,
                           .ordinal = std::ssize(earlier),
                           .order_no = order.order_no,
                           .provider_id = order.provider_id,
                           .change = change});
}

}  // namespace

void LedgerEntry::columns(store::Columns& column) {
  column.fixed("id", id)
      .fixed("order_id", order_id)
      .fixed("ordinal", ordinal)
      .fixed("order_no", order_no)
      .fixed("provider_id", provider_id)
      .fixed("net", change.net)
      .fixed("commission", change.commission)
      .fixed("earning", change.earning);
}

void settle(store::Batch& batch, const Order& order) { post_difference(batch, order, {}); }

void resettle_after_refund(store::Batch& batch, const Order& order) {
  if (order.kind != Kind::service || !order.completed_at) return;
  post_difference(batch, order, batch.select<LedgerEntry>("order_id = ?", {order.id}));
}

}  // namespace orderonce::shop
