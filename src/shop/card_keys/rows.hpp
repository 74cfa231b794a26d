#pragma once

#include "core/ids.hpp"
#include "core/json_writer.hpp"
#include "store/table.hpp"

namespace orderonce::shop {

enum class BatchState : std::uint8_t {
  loading,  // being imported: none of its keys counts yet
  on_sale,
  sold_out,
  withdrawn,  // its unsold keys are being deleted
  closed,     // withdrawn, with only its sold keys left
};
constexpr auto names_of(BatchState /*tag*/) { return names("loading", "on_sale", "sold_out", "withdrawn", "closed"); }

// One import. Its keys have consecutive ids and are sold in that order, so `sold` alone says which are free, and it
// only ever rises: a key that has been shown cannot come back on sale.
struct KeyBatch {
  static constexpr store::TableSpec kTable{"key_batches", store::LockOrder::key_batches};

  Id id = 0;
  std::string sku;
  std::int64_t first_key = 0;
  BatchState state = BatchState::loading;
  std::int64_t size = 0;  // zero until it goes on sale
  std::int64_t sold = 0;
  std::int64_t stored = 0;    // rows of card_keys
  Instant lease_until;        // while loading
  std::int64_t progress = 0;  // in percent, while loading

  store::Key key() const { return id; }
  void columns(store::Columns& column);
};

struct CardKey {
  static constexpr store::TableSpec kTable{"card_keys", store::LockOrder::others, false};

  std::int64_t id = 0;
  store::Blob digest;
  store::Blob sealed;  // with the id as its context

  store::Key key() const { return id; }
  void columns(store::Columns& column) { column.fixed("id", id).fixed("digest", digest).fixed("sealed", sealed); }
};

// Keeps a key from being in the shop twice. A table of its own, and no index, so that an import can fill both this
// and card_keys in their own order.
struct KeyDigest {
  static constexpr store::TableSpec kTable{"key_digests", store::LockOrder::others, false};

  store::Blob digest;
  std::int64_t key_id = 0;

  store::Key key() const { return digest.bytes; }
  void columns(store::Columns& column) { column.fixed("digest", digest).fixed("key_id", key_id); }
};

// Its primary key is the promise that a card key goes to one order.
struct Delivery {
  static constexpr store::TableSpec kTable{"deliveries"};

  std::int64_t key_id = 0;
  Id order_id = 0;
  std::string sku;

  store::Key key() const { return key_id; }
  void columns(store::Columns& column) { column.fixed("key_id", key_id).fixed("order_id", order_id).fixed("sku", sku); }
};

// Its primary key is the promise that a dead key is replaced once. Both keys stay delivered to the order.
struct KeyReplacement {
  static constexpr store::TableSpec kTable{"key_replacements"};

  std::int64_t dead_key_id = 0;
  std::int64_t new_key_id = 0;
  std::string sku;
  Instant created_at;

  store::Key key() const { return dead_key_id; }
  void columns(store::Columns& column) {
    column.fixed("dead_key_id", dead_key_id)
        .fixed("new_key_id", new_key_id)
        .fixed("sku", sku)
        .fixed("created_at", created_at);
  }
};

void write_key_batch(json::Writer& out, const KeyBatch& batch);

}  // namespace orderonce::shop
