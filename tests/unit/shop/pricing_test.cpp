#include "shop/orders/pricing.hpp"

#include "shop/orders/buyer.hpp"
#include "support/property.hpp"

namespace orderonce::shop {
namespace {

Product goods(Money price) { return {.sku = "a", .price = price, .max_quantity = kMaxQuantity}; }

TEST(Pricing, ADiscountRoundsDownAndNeverExceedsTheTotal) {
  expect_property([](bool is_percent) {
    const Product product = goods(*rc::gen::inRange<Money>(0, 10'000'000));
    const std::int64_t quantity = *rc::gen::inRange<std::int64_t>(1, kMaxQuantity);
    Coupon coupon;
    if (is_percent) coupon.percent_off = *rc::gen::inRange<std::int64_t>(1, 101);
    if (!is_percent) coupon.amount_off = *rc::gen::inRange<Money>(1, kMaxAmount);
    const Order order = price_order({.items = {{"a", quantity}}, .coupon = "C"}, {{&product}, &coupon}, now()).value();

    const Money total = product.price * quantity;
    RC_ASSERT(order.amount >= 0);
    RC_ASSERT(order.amount + order.discount == total);
    if (!is_percent) RC_ASSERT(order.discount == std::min(total, *coupon.amount_off));
    if (is_percent) RC_ASSERT(order.discount * 100 <= total * *coupon.percent_off);
    if (is_percent) RC_ASSERT((order.discount + 1) * 100 > total * *coupon.percent_off);
  });
}

TEST(Pricing, TheLargestPriceAndQuantityAreRefusedWithoutOverflow) {
  const Product product = goods(kMaxAmount);
  EXPECT_EQ(price_order({.items = {{"a", 1}}}, {{&product}}, now()).value().amount, kMaxAmount);
  EXPECT_EQ(price_order({.items = {{"a", kMaxQuantity}}}, {{&product}}, now()).error().code, Code::invalid_request);
}

TEST(SamePurchase, IsTheProviderAndTheSetOfSkus) {
  const auto purchase = purchase_of({.items = {{"a", 1}, {"b", 2}}});
  EXPECT_EQ(purchase, purchase_of({.items = {{"b", 5}, {"a", 7}}, .coupon = "C"}));
  EXPECT_NE(purchase, purchase_of({.items = {{"ab", 1}}}));
  EXPECT_NE(purchase, purchase_of({.items = {{"b", 2}}, .provider_id = "a"}));
}

}  // namespace
}  // namespace orderonce::shop
