#include "shop/catalogue/coupon.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace orderonce::shop {

void Coupon::columns(store::Columns& column) {
  column.fixed("code", code)
      .changing("amount_off", amount_off)
      .changing("percent_off", percent_off)
      .changing("max_uses", max_uses)
      .changing("per_user", per_user)
      .changing("min_amount", min_amount)
      .changing("expires_at", expires_at)
      .changing("active", is_active)
      .changing("uses", uses);
}

Result<void> check_uses_left(const Coupon& coupon, const CouponUse* by_buyer) {
  if (coupon.max_uses && coupon.uses >= *coupon.max_uses)
    return fail(Code::coupon_unavailable, "the coupon is used up");
  if (by_buyer != nullptr && by_buyer->uses >= coupon.per_user) {
    return fail(Code::coupon_unavailable, "this buyer has used the coupon, perhaps on an unpaid order");
  }
  return {};
}

Result<Money> discount_of(const Coupon& coupon, Money total, Instant time) {
  if (!coupon.is_active) return fail(Code::coupon_unavailable, "the coupon has been withdrawn");
  if (coupon.expires_at && *coupon.expires_at <= time) return fail(Code::coupon_unavailable, "the coupon has expired");
  if (total < coupon.min_amount) {
    return fail(Code::coupon_unavailable, fmt::format("the coupon needs a total of at least {}", coupon.min_amount));
  }
  return std::min(total, coupon.amount_off.value_or(total * coupon.percent_off.value_or(0) / 100));
}

void write_coupon(json::Writer& out, const Coupon& coupon) {
  out.field("code", coupon.code)
      .field("amount_off", coupon.amount_off)
      .field("percent_off", coupon.percent_off)
      .field("max_uses", coupon.max_uses)
      .field("per_user", coupon.per_user)
      .field("min_amount", coupon.min_amount)
      .field("expires_at", coupon.expires_at)
      .field("active", coupon.is_active)
      .field("uses", coupon.uses);
}

}  // namespace orderonce::shop
