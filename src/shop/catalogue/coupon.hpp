#pragma once

#include "core/json_writer.hpp"
#include "core/money.hpp"
#include "core/result.hpp"
#include "store/table.hpp"

namespace orderonce::shop {

struct Coupon {
  static constexpr store::TableSpec kTable{"coupons", store::LockOrder::coupons};

  std::string code;
  // Exactly one of these two.
  std::optional<Money> amount_off;
  std::optional<std::int64_t> percent_off;
  std::optional<std::int64_t> max_uses;
  std::int64_t per_user = 1;
  Money min_amount = 0;
  std::optional<Instant> expires_at;
  bool is_active = true;
  // Orders that hold it: all but the cancelled and expired ones.
  std::int64_t uses = 0;

  store::Key key() const { return code; }
  void columns(store::Columns& column);
};

// How many of one buyer's orders hold a coupon.
struct CouponUse {
  static constexpr store::TableSpec kTable{"coupon_uses", store::LockOrder::coupon_uses};

  std::string code_and_buyer;
  std::int64_t uses = 0;

  static std::string key_for(std::string_view code, std::string_view user_id) {
    return std::string(code).append("\t").append(user_id);
  }
  store::Key key() const { return code_and_buyer; }
  void columns(store::Columns& column) { column.fixed("code_and_buyer", code_and_buyer).changing("uses", uses); }
};

Result<void> check_uses_left(const Coupon& coupon, const CouponUse* by_buyer);
// What the coupon takes off a total: rounded down, and never more than the total.
Result<Money> discount_of(const Coupon& coupon, Money total, Instant time);

void write_coupon(json::Writer& out, const Coupon& coupon);

}  // namespace orderonce::shop
