#include <fmt/core.h>

#include "shop/orders/buyer.hpp"
#include "shop/orders/lifecycle.hpp"
#include "shop/orders/routes.hpp"

namespace orderonce::shop {
namespace {

class PlaceOrder final : public guard::Write {
 public:
  PlaceOrder(const ShopSettings& settings, OrderRequest request, const std::string& user_id,
             std::string_view guest_address)
      : settings_(settings),
        request_(std::move(request)),
        user_id_(user_id),
        purchase_(purchase_of(request_)),
        history_(user_id, purchase_, settings.repeat_window, settings.unpaid_orders) {
    // A guest can become a new buyer at will, so the cap has to hold for the address.
    if (!guest_address.empty() && settings.unpaid_per_address > 0) {
      neighbours_.emplace(Buyer::id_for_address(guest_address), 0, 0ms, settings.unpaid_per_address);
    }
  }

  std::string purchase() const override { return fmt::format("{}\t{}", user_id_, purchase_); }

  void prefetch(store::Batch& batch) override {
    history_.prefetch(batch);
    if (neighbours_) neighbours_->prefetch(batch);
    want_holdings(batch, request_.items, request_.coupon, user_id_);
  }

  Result<guard::Reply> decide(store::Batch& batch, const guard::Identity& identity) override {
    if (const auto* buyer = batch.find<Buyer>(user_id_); buyer != nullptr && buyer->is_blocked) {
      return fail(Code::buyer_blocked, "an operator has blocked this buyer");
    }
    if (const Order* blocking = history_.find_blocking(batch);
        blocking != nullptr && blocking->order_no != request_.repeat_of) {
      return std::unexpected(Error{.code = Code::duplicate_order,
                                   .detail = "the same purchase is unpaid or recent; to buy it again, send repeat_of",
                                   .order_no = blocking->order_no});
    }
    auto priced = price_order(request_, offer_in(batch), batch.now());
    if (!priced) return fail(priced);
    if (priced->amount > 0 &&
        (history_.is_at_unpaid_cap(batch) || (neighbours_ && neighbours_->is_at_unpaid_cap(batch)))) {
      return fail(Code::too_many_unpaid, "pay or cancel an open order first");
    }
    const Order& order = create(batch, std::move(*priced), identity);
    return guard::Reply{201, order_as_created(order), order.order_no};
  }

  // The order is its key's record, so a buyer who has never ordered has none to look for.
  void prefetch_record(store::Batch& batch, const guard::Identity& identity) override {
    if (batch.peek<Buyer>(user_id_) != nullptr) batch.want<OrderByKey>(request_key_for(identity.key, user_id_));
  }

  std::optional<guard::Answer> recall(store::Batch& batch, const guard::Identity& identity) override {
    if (batch.find<Buyer>(user_id_) == nullptr) return std::nullopt;
    const auto* found = batch.find<OrderByKey>(request_key_for(identity.key, user_id_));
    if (found == nullptr) return std::nullopt;
    const Order& order = found->order;
    return guard::Answer{
        order.content.bytes, {201, order_as_created(order), order.order_no}, {.time = order.created_at}};
  }

  void remember(store::Batch& batch, const guard::Identity& /*identity*/, const guard::Reply& reply) override {
    batch.mirror(OrderByKey{batch.get<Order>(order_id_in(reply.order_no))});
  }

 private:
  Offer offer_in(store::Batch& batch) const {
    Offer offer;
    for (const Item& item : request_.items) offer.products.push_back(batch.find<Product>(item.sku));
    if (request_.coupon.empty()) return offer;
    offer.coupon = batch.find<Coupon>(request_.coupon);
    offer.coupon_use = batch.find<CouponUse>(CouponUse::key_for(request_.coupon, user_id_));
    return offer;
  }

  const Order& create(store::Batch& batch, Order priced, const guard::Identity& identity) const {
    priced.id = new_id();
    priced.order_no = new_public_number(priced.id);
    priced.request_key = request_key_for(identity.key, user_id_);
    priced.content = {identity.content};
    priced.user_id = user_id_;
    priced.currency = settings_.currency;
    priced.created_at = batch.now();
    priced.due_at = priced.pay_by = batch.now() + settings_.pay_within;
    if (priced.kind == Kind::service) priced.accept_within_ms = settings_.accept_within.count();
    priced.previous_id = history_.add(batch, priced);
    if (neighbours_) neighbours_->add(batch, priced);

    const Order& order = batch.insert(std::move(priced));
    take_holdings(batch, order);
    emit_order_event(batch, "order.created", order);
    if (order.amount == 0) mark_paid(batch, order, "");
    return order;
  }

  const ShopSettings& settings_;
  OrderRequest request_;
  const std::string& user_id_;
  std::int64_t purchase_;
  History history_;
  std::optional<History> neighbours_;
};

}  // namespace

guard::ParsedWrite place_order(const Shop& shop, const guard::Guard& guard, http::Call& call, Fields& body) {
  if (call.caller.user_id.empty()) return fail(Code::invalid_request, "X-User-Id is required: an order needs a buyer");
  return std::make_unique<PlaceOrder>(shop.settings, read_order_request(body), call.caller.user_id,
                                      call.caller.is_guest ? guard.address_of(call.exchange) : "");
}

}  // namespace orderonce::shop
