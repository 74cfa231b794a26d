#include "shop/catalogue/product.hpp"

#include <algorithm>

namespace orderonce::shop {

void Product::columns(store::Columns& column) {
  column.fixed("sku", sku)
      .fixed("kind", kind)
      .changing("name", name)
      .changing("price", price)
      .changing("max_quantity", max_quantity)
      .changing("commission_bps", commission_bps)
      .changing("game", game)
      .changing("on_sale", is_on_sale)
      .changing("stock", stock)
      .changing("supplied", supplied)
      .changing("keys_left", keys_left)
      .changing("key_batch", key_batch)
      .changing("low_stock", low_stock)
      .changing("alerted_at", alerted_at)
      .changing("supplied_at_alert", supplied_at_alert)
      .changing("peak_stock", peak_stock);
}

void write_product(json::Writer& out, const Product& product) {
  out.field("sku", product.sku)
      .field("name", product.name)
      .field("kind", product.kind)
      .field("price", product.price)
      .field("stock", product.stock.transform([](std::int64_t units) { return std::max<std::int64_t>(units, 0); }))
      .field("low_stock", product.low_stock)
      .field("max_quantity", product.max_quantity)
      .field("commission_bps", product.commission_bps)
      .field_or_null("game", product.game)
      .field("on_sale", product.is_on_sale);
}

std::unexpected<Error> no_such_product() { return fail(Code::not_found, "there is no product with this SKU"); }

}  // namespace orderonce::shop
