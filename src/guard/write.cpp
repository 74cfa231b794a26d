#include "guard/write.hpp"

namespace orderonce::guard {

void Write::prefetch_record(store::Batch& batch, const Identity& identity) { batch.want<StoredReply>(identity.scoped); }

std::optional<Answer> Write::recall(store::Batch& batch, const Identity& identity) {
  const auto* stored = batch.find<StoredReply>(identity.scoped);
  if (stored == nullptr) return std::nullopt;
  return Answer{.content = stored->content.bytes,
                .reply = {static_cast<int>(stored->status), stored->body, stored->order_no},
                .first = {.time = stored->created_at}};
}

void Write::remember(store::Batch& batch, const Identity& identity, const Reply& reply) {
  batch.insert(StoredReply{.scoped_key = {identity.scoped},
                           .content = {identity.content},
                           .status = reply.status,
                           .body = reply.body,
                           .order_no = reply.order_no,
                           .created_at = batch.now(),
                           .ages_from = moves_money() ? std::nullopt : std::optional(batch.now())});
}

void StoredReply::columns(store::Columns& column) {
  column.fixed("scoped_key", scoped_key)
      .fixed("content", content)
      .fixed("status", status)
      .fixed("body", body)
      .fixed("order_no", order_no)
      .fixed("created_at", created_at)
      .fixed("ages_from", ages_from);
}

}  // namespace orderonce::guard
