#include <fmt/core.h>

#include "guard/lists.hpp"
#include "shop/catalogue/product.hpp"
#include "shop/catalogue/routes.hpp"

namespace orderonce::shop {
namespace {

using guard::KeyRule;
using guard::ParsedWrite;
using guard::Reply;
using http::Role;

constexpr std::int64_t kDefaultMaxQuantity = 10;
constexpr std::size_t kMaxProductNameSize = 1024;

Reply reply_with(const Product& product) { return {.body = json::object_of(product, write_product)}; }

Result<Reply> save_product(store::Batch& batch, const Product& wanted, std::optional<bool> is_on_sale) {
  const auto* stored = batch.find<Product>(wanted.sku);
  if (stored != nullptr && stored->kind != wanted.kind) {
    return fail(Code::wrong_state,
                fmt::format("kind cannot change from {}; make a product with another SKU", name_of(stored->kind)));
  }
  Product& product = stored != nullptr ? batch.edit(*stored) : batch.insert(wanted);
  product.name = wanted.name;
  product.price = wanted.price;
  product.max_quantity = wanted.max_quantity;
  product.commission_bps = wanted.commission_bps;
  product.game = wanted.game;
  product.low_stock = wanted.low_stock;
  // A change of price does not put a withdrawn product back on sale.
  product.is_on_sale = is_on_sale.value_or(product.is_on_sale);
  return reply_with(product);
}

ParsedWrite put_product(http::Call& call, Fields& body) {
  if (auto checked = check_name("the SKU", call.path_values[0]); !checked) return fail(checked);
  Product product{
      .sku = call.path_values[0],
      .kind = body.choice<Kind>("kind"),
      .name = body.text("name", kMaxProductNameSize),
      .price = body.integer("price", {0, kMaxAmount}),
      .max_quantity = body.optional_integer("max_quantity", {1, kMaxQuantity}).value_or(kDefaultMaxQuantity),
      .commission_bps = body.optional_integer("commission_bps", {0, kWholeInBasisPoints}).value_or(0),
      .game = body.optional_text("game").value_or(""),
      .low_stock = body.optional_integer("low_stock", {0, kMaxStock})};
  const auto initial_stock = body.optional_integer("initial_stock", {0, kMaxStock});
  if (product.kind == Kind::keys && initial_stock.value_or(0) != 0) {
    body.reject("initial_stock", "does not apply to kind keys, whose stock is the keys that are imported");
  }
  if (initial_stock || product.kind == Kind::keys) product.supply(initial_stock.value_or(0));
  return guard::write_with([product, is_on_sale = body.optional_boolean("on_sale")](store::Batch& batch) {
    return save_product(batch, product, is_on_sale);
  });
}

ParsedWrite add_stock(http::Call& call, Fields& body) {
  const std::int64_t units = body.integer("add", {-kMaxStock, kMaxStock});
  return guard::write_with([&sku = call.path_values[0], units](store::Batch& batch) -> Result<Reply> {
    const auto* product = batch.find<Product>(sku);
    if (product == nullptr) return no_such_product();
    if (product->kind == Kind::keys) return fail(Code::wrong_state, "this product is stocked by importing keys");
    if (!product->stock) return fail(Code::wrong_state, "this product's stock is unlimited");
    if (*product->stock + units < 0)
      return fail(Code::out_of_stock, fmt::format("only {} units are free", *product->stock));
    if (*product->stock + units > kMaxStock) {
      return fail(Code::invalid_request, fmt::format("add would take the stock past {}", kMaxStock));
    }
    batch.edit(*product).supply(units);
    return reply_with(*product);
  });
}

ParsedWrite withdraw_product(http::Call& call, Fields& /*body*/) {
  return guard::write_with([&sku = call.path_values[0]](store::Batch& batch) -> Result<Reply> {
    const auto* product = batch.find<Product>(sku);
    if (product == nullptr) return no_such_product();
    batch.edit(*product).is_on_sale = false;
    return reply_with(*product);
  });
}

}  // namespace

void add_product_routes(guard::Api& api) {
  api.write("PUT /admin/v1/products/{sku}", Role::admin, KeyRule::optional, put_product);
  api.write("POST /admin/v1/products/{sku}/stock", Role::admin, KeyRule::required, add_stock);
  api.write("POST /admin/v1/products/{sku}/withdraw", Role::admin, KeyRule::optional, withdraw_product);
  guard::serve_row<Product>(api, "GET /admin/v1/products/{sku}", write_product, no_such_product().error());
  guard::serve_list<Product>(api, "GET /admin/v1/products", write_product, {.name_column = "sku"});
}

}  // namespace orderonce::shop
