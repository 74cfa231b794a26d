#include "shop/card_keys/batches.hpp"
#include "shop/card_keys/routes.hpp"
#include "shop/features.hpp"

namespace orderonce::shop {
namespace {

constexpr std::string_view kBatches = R"(CREATE TABLE key_batches (
  id {int} PRIMARY KEY,
  sku {name} NOT NULL,
  first_key {int} NOT NULL,
  state {name} NOT NULL,
  size {int} NOT NULL,
  sold {int} NOT NULL,
  stored_keys {int} NOT NULL,
  lease_until {int} NOT NULL
) {table})";

constexpr std::string_view kReplacements = R"(CREATE TABLE key_replacements (
  dead_key_id {int} PRIMARY KEY,
  new_key_id {int} NOT NULL,
  sku {name} NOT NULL,
  created_at {int} NOT NULL
) {table})";

void install_card_keys(const Shop& shop, guard::Api& api, store::Jobs& jobs) {
  add_card_key_routes(shop, api);
  jobs.on_one_node("delete withdrawn keys", 2s, [&] { return delete_withdrawn_keys(shop.store); });
}

}  // namespace

Feature card_keys_feature() {
  const store::Schema::Migration first{
      kBatches,
      "CREATE INDEX key_batches_by_state ON key_batches (state, sku)",
      "CREATE INDEX key_batches_by_product ON key_batches (sku)",
      "CREATE UNIQUE INDEX key_batches_by_key ON key_batches (first_key)",
      "CREATE TABLE card_keys (id {int} PRIMARY KEY, digest {digest} NOT NULL, sealed {blob} NOT NULL) {table}",
      "CREATE TABLE key_digests (digest {digest} PRIMARY KEY, key_id {int} NOT NULL) {keyed_table}",
      "CREATE TABLE deliveries (key_id {int} PRIMARY KEY, order_id {int} NOT NULL, sku {name} NOT NULL) {table}",
      "CREATE INDEX deliveries_by_order ON deliveries (order_id)",
      kReplacements,
  };
  const store::Schema::Migration progress{"ALTER TABLE key_batches ADD COLUMN progress {int} NOT NULL DEFAULT 0"};
  return {.schema = {"card_keys", {first, progress}}, .checks = card_key_checks(), .install = install_card_keys};
}

}  // namespace orderonce::shop
