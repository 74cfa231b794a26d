#include "guard/lists.hpp"
#include "shop/catalogue/coupon.hpp"
#include "shop/catalogue/routes.hpp"

namespace orderonce::shop {
namespace {

using guard::KeyRule;
using guard::ParsedWrite;
using guard::Reply;
using http::Role;

constexpr std::int64_t kMaxUses = 1'000'000'000'000;

Error no_such_coupon() { return {Code::not_found, "there is no coupon with this code"}; }
Reply reply_with(const Coupon& coupon) { return {.body = json::object_of(coupon, write_coupon)}; }

ParsedWrite put_coupon(http::Call& call, Fields& body) {
  if (auto checked = check_name("the coupon's code", call.path_values[0]); !checked) return fail(checked);
  const Coupon wanted{.code = call.path_values[0],
                      .amount_off = body.optional_integer("amount_off", {1, kMaxAmount}),
                      .percent_off = body.optional_integer("percent_off", {1, 100}),
                      .max_uses = body.optional_integer("max_uses", {0, kMaxUses}),
                      .per_user = body.optional_integer("per_user", {1, kMaxUses}).value_or(1),
                      .min_amount = body.optional_integer("min_amount", {0, kMaxAmount}).value_or(0),
                      .expires_at = body.optional_time("expires_at")};
  if (wanted.amount_off.has_value() == wanted.percent_off.has_value()) {
    body.reject("amount_off", "or percent_off is required, and only one of them");
  }
  return guard::write_with([wanted, is_active = body.optional_boolean("active")](store::Batch& batch) -> Result<Reply> {
    const auto* stored = batch.find<Coupon>(wanted.code);
    Coupon& coupon = stored != nullptr ? batch.edit(*stored) : batch.insert(wanted);
    const Coupon before = std::exchange(coupon, wanted);
    coupon.uses = before.uses;
    coupon.is_active = is_active.value_or(before.is_active);
    return reply_with(coupon);
  });
}

ParsedWrite withdraw_coupon(http::Call& call, Fields& /*body*/) {
  return guard::write_with([&code = call.path_values[0]](store::Batch& batch) -> Result<Reply> {
    const auto* coupon = batch.find<Coupon>(code);
    if (coupon == nullptr) return std::unexpected(no_such_coupon());
    batch.edit(*coupon).is_active = false;
    return reply_with(*coupon);
  });
}

}  // namespace

void add_coupon_routes(guard::Api& api) {
  api.write("PUT /admin/v1/coupons/{code}", Role::admin, KeyRule::optional, put_coupon);
  api.write("POST /admin/v1/coupons/{code}/withdraw", Role::admin, KeyRule::optional, withdraw_coupon);
  guard::serve_row<Coupon>(api, "GET /admin/v1/coupons/{code}", write_coupon, no_such_coupon());
  guard::serve_list<Coupon>(api, "GET /admin/v1/coupons", write_coupon, {.name_column = "code"});
}

}  // namespace orderonce::shop
