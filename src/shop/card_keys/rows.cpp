#include "shop/card_keys/rows.hpp"

namespace orderonce::shop {

void KeyBatch::columns(store::Columns& column) {
  column.fixed("id", id)
      .fixed("sku", sku)
      .fixed("first_key", first_key)
      .changing("state", state)
      .changing("size", size)
      .changing("sold", sold)
      .changing("stored_keys", stored)
      .changing("lease_until", lease_until)
      .changing("progress", progress);
}

void write_key_batch(json::Writer& out, const KeyBatch& batch) {
  out.field("batch_id", format_id(batch.id))
      .field("sku", batch.sku)
      .field("state", batch.state == BatchState::closed ? BatchState::withdrawn : batch.state)
      .field("size", batch.size)
      .field("sold", batch.sold)
      .field("progress", batch.state == BatchState::loading ? std::optional(batch.progress) : std::nullopt)
      .field("created_at", time_of(batch.id));
}

}  // namespace orderonce::shop
