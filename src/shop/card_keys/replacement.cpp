#include "shop/card_keys/replacement.hpp"

#include "core/text.hpp"
#include "shop/card_keys/delivery.hpp"
#include "shop/card_keys/rows.hpp"
#include "shop/orders/lifecycle.hpp"
#include "shop/orders/order_step.hpp"

namespace orderonce::shop {
namespace {

class ReplaceKey final : public OrderStep {
 public:
  ReplaceKey(const http::Call& call, std::string digest) : OrderStep(call), digest_(std::move(digest)) {}

 private:
  void prefetch_for(store::Batch& batch, const Order& order) override { want_keys_for(batch, order); }

  Result<guard::Reply> decide_for(store::Batch& batch, const Order& order) override {
    const auto* known = batch.find<KeyDigest>(digest_);
    const auto* dead = known != nullptr ? batch.find<Delivery>(known->key_id) : nullptr;
    if (dead == nullptr || dead->order_id != order.id) {
      return fail(Code::not_found, "that card key was not delivered with this order");
    }
    if (const auto* earlier = batch.find<KeyReplacement>(dead->key_id)) return reply_for(order, *earlier);
    if (order.is_undone()) return wrong_state(order, "its money is given back, so no key is owed");
    // Keys that unpaid orders hold are not free.
    const auto& product = batch.get<Product>(dead->sku);
    if (!product.has_free(1)) return fail(Code::out_of_stock, product.sku + " has no free key; import more first");

    batch.edit(product).move_stock(-1);
    const std::int64_t new_key_id = deliver_key(batch, order, product);
    emit_order_event(batch, "order.key_replaced", order);
    return reply_for(
        order,
        batch.insert(KeyReplacement{
            .dead_key_id = dead->key_id, .new_key_id = new_key_id, .sku = product.sku, .created_at = batch.now()}));
  }

  // The new key is read from the order: this reply is stored in the clear.
  static guard::Reply reply_for(const Order& order, const KeyReplacement& replacement) {
    json::Writer out = json::object();
    out.field("order_no", order.order_no).field("sku", replacement.sku).field("replaced_at", replacement.created_at);
    return {200, out.end_object().take(), order.order_no};
  }

  std::string digest_;
};

}  // namespace

guard::ParsedWrite replace_key(const Shop& shop, http::Call& call, Fields& body) {
  // Not `Fields::text`, which refuses the tabs that a key may hold.
  const json::Value* key = body.optional_value("key");
  if (key == nullptr || key->type != json::Value::Type::string) {
    return fail(Code::invalid_request, "key must be the dead card key, as a string");
  }
  return std::make_unique<ReplaceKey>(call, shop.key_digests.digest(trim_unicode(key->text)));
}

}  // namespace orderonce::shop
