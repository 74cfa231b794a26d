#include "shop/card_keys/delivery.hpp"

#include <algorithm>

#include "shop/card_keys/rows.hpp"

namespace orderonce::shop {
namespace {

// The product's oldest batch that has a key left.
const KeyBatch& batch_on_sale(store::Batch& batch, const Product& product) {
  const auto* current = batch.find<KeyBatch>(product.key_batch);
  if (current != nullptr && current->state == BatchState::on_sale) return *current;
  const auto next =
      batch.select<KeyBatch>("state = ? AND sku = ? ORDER BY id LIMIT 1", {BatchState::on_sale, product.sku});
  if (next.empty()) throw std::runtime_error("a product has fewer keys than it counts");
  batch.edit(product).key_batch = next.front()->id;
  return *next.front();
}

}  // namespace

void want_keys_for(store::Batch& batch, const Order& order) {
  if (order.kind != Kind::keys) return;
  for (const Item& item : order.items) {
    if (const auto* product = batch.peek<Product>(item.sku)) batch.want<KeyBatch>(product->key_batch);
  }
}

bool has_keys_for(store::Batch& batch, const Order& order) {
  return order.kind != Kind::keys || std::ranges::all_of(order.items, [&](const Item& item) {
           return batch.get<Product>(item.sku).keys_left >= item.quantity;
         });
}

void deliver_keys(store::Batch& batch, const Order& order) {
  for (const Item& item : order.items) {
    const auto& product = batch.get<Product>(item.sku);
    for (std::int64_t unit = 0; unit < item.quantity; ++unit) deliver_key(batch, order, product);
  }
}

std::int64_t deliver_key(store::Batch& batch, const Order& order, const Product& product) {
  KeyBatch& source = batch.edit(batch_on_sale(batch, product));
  const std::int64_t key_id = source.first_key + source.sold;
  batch.insert(Delivery{.key_id = key_id, .order_id = order.id, .sku = product.sku});
  if (++source.sold == source.size) source.state = BatchState::sold_out;
  --batch.edit(product).keys_left;
  return key_id;
}

std::string open_card_key(const Shop& shop, std::int64_t key_id, std::string_view sealed) {
  auto key = shop.key_sealer.open(sealed, std::to_string(key_id));
  if (!key) throw std::runtime_error("card key " + std::to_string(key_id) + " is damaged");
  return std::move(*key);
}

std::vector<std::string> delivered_keys(const Shop& shop, store::Reader& reader, const Order& order) {
  std::vector<std::string> keys;
  if (order.kind != Kind::keys) return keys;
  // Item by item, so that the buyer can tell which key is for what.
  for (const Item& item : order.items) {
    reader.query(
        "SELECT k.id, k.sealed FROM deliveries d JOIN card_keys k ON k.id = d.key_id "
        "LEFT JOIN key_replacements r ON r.dead_key_id = d.key_id "
        "WHERE d.order_id = ? AND d.sku = ? AND r.dead_key_id IS NULL ORDER BY d.key_id",
        {order.id, item.sku},
        [&](store::Cells cells) { keys.push_back(open_card_key(shop, cells[0].number, cells[1].bytes)); });
  }
  return keys;
}

}  // namespace orderonce::shop
