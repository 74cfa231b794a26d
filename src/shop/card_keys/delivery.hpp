#pragma once

#include "shop/orders/order.hpp"
#include "shop/shop.hpp"

// An order holds its keys by number, as other stock. Which keys it gets is settled when it is paid.
namespace orderonce::shop {

// For `prefetch`.
void want_keys_for(store::Batch& batch, const Order& order);
// False only when keys that it held have been withdrawn.
bool has_keys_for(store::Batch& batch, const Order& order);
void deliver_keys(store::Batch& batch, const Order& order);
// One more key of that product, whose stock the caller has taken. Returns its id.
std::int64_t deliver_key(store::Batch& batch, const Order& order, const Product& product);

// Without those that have been replaced.
std::vector<std::string> delivered_keys(const Shop& shop, store::Reader& reader, const Order& order);
std::string open_card_key(const Shop& shop, std::int64_t key_id, std::string_view sealed);

}  // namespace orderonce::shop
