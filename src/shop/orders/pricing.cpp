#include "shop/orders/pricing.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace orderonce::shop {
namespace {

constexpr std::size_t kMaxItems = 200;
constexpr std::size_t kMaxMetadataSize = 16 << 10;

Result<void> check_basket(const OrderRequest& request, std::span<const Product* const> products) {
  for (std::size_t i = 0; i < products.size(); ++i) {
    const Item& item = request.items[i];
    if (products[i] == nullptr || !products[i]->is_on_sale) {
      return fail(Code::unknown_product, fmt::format("no product {} is on sale", item.sku));
    }
    if (products[i]->kind != products[0]->kind) {
      return fail(Code::invalid_request, "items must all be of one kind: goods, keys or service");
    }
    if (item.quantity > products[i]->max_quantity) {
      return fail(Code::invalid_request,
                  fmt::format("items[{}].quantity may be at most {} for {}", i, products[i]->max_quantity, item.sku));
    }
  }
  const bool is_service = products[0]->kind == Kind::service;
  if (is_service && products.size() > 1) return fail(Code::invalid_request, "items may hold only one service");
  if (!is_service && !request.provider_id.empty())
    return fail(Code::invalid_request, "provider_id is for services only");
  return {};
}

Result<Money> discount_for(const OrderRequest& request, const Offer& offer, Money total, Instant time) {
  if (request.coupon.empty()) return 0;
  if (offer.coupon == nullptr) return fail(Code::coupon_unavailable, "there is no such coupon");
  if (auto checked = check_uses_left(*offer.coupon, offer.coupon_use); !checked) return fail(checked);
  return discount_of(*offer.coupon, total, time);
}

}  // namespace

OrderRequest read_order_request(Fields& body) {
  OrderRequest request{.coupon = body.optional_text("coupon").value_or(""),
                       .provider_id = body.optional_text("provider_id").value_or(""),
                       .expected_amount = body.optional_integer("expected_amount", {0, kMaxAmount}),
                       .repeat_of = body.optional_text("repeat_of").value_or("")};
  body.each_object("items", kMaxItems, [&](Fields& fields) {
    Item item{.sku = fields.text("sku"), .quantity = fields.integer("quantity", {1, kMaxQuantity})};
    if (std::ranges::contains(request.items, item.sku, &Item::sku)) {
      fields.reject("sku", "is listed twice; give one item with the whole quantity");
    }
    request.items.push_back(std::move(item));
  });
  if (const json::Value* metadata = body.optional_value("metadata")) {
    request.metadata = json::serialize(*metadata);
    if (metadata->type != json::Value::Type::object || request.metadata.size() > kMaxMetadataSize) {
      body.reject("metadata", fmt::format("must be an object of at most {} bytes", kMaxMetadataSize));
    }
  }
  return request;
}

Result<Order> price_order(const OrderRequest& request, const Offer& offer, Instant time) {
  if (auto checked = check_basket(request, offer.products); !checked) return fail(checked);
  const Product& first = *offer.products.front();
  Order order{.kind = first.kind,
              .items = request.items,
              .coupon = request.coupon,
              .requested_provider = request.provider_id,
              .game = first.game,
              .commission_bps = first.commission_bps,
              .metadata = request.metadata,
              .provider_id = request.provider_id};

  Money total = 0;
  for (std::size_t i = 0; Item& item : order.items) {
    const Product& product = *offer.products[i++];
    item.unit_price = product.price;
    total += item.unit_price * item.quantity;
    if (total > kMaxAmount) return fail(Code::invalid_request, fmt::format("items may total at most {}", kMaxAmount));
    if (!product.has_free(item.quantity)) return fail(Code::out_of_stock, fmt::format("{} is out of stock", item.sku));
  }

  const auto discount = discount_for(request, offer, total, time);
  if (!discount) return fail(discount);
  order.discount = *discount;
  order.amount = total - *discount;
  if (request.expected_amount && *request.expected_amount != order.amount) {
    return fail(Code::price_changed, fmt::format("the amount is now {}", order.amount));
  }
  return order;
}

}  // namespace orderonce::shop
