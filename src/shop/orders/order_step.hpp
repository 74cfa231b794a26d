#pragma once

#include "guard/write.hpp"
#include "http/router.hpp"
#include "shop/orders/order.hpp"

namespace orderonce::shop {

// A write on the order that the path names. Another buyer's order is `not_found`.
class OrderStep : public guard::Write {
 public:
  explicit OrderStep(const http::Call& call) : order_no_(call.path_values[0]), user_id_(call.caller.user_id) {}

  void prefetch(store::Batch& batch) final {
    if (const auto* order = batch.peek<Order>(order_id_in(order_no_))) prefetch_for(batch, *order);
  }

  Result<guard::Reply> decide(store::Batch& batch, const guard::Identity& /*identity*/) final {
    const auto order = visible_order(batch.find<Order>(order_id_in(order_no_)), order_no_, user_id_);
    if (!order) return fail(order);
    return decide_for(batch, **order);
  }

 protected:
  virtual void prefetch_for(store::Batch& /*batch*/, const Order& /*order*/) {}
  virtual Result<guard::Reply> decide_for(store::Batch& batch, const Order& order) = 0;

  static guard::Reply reply_with(const Order& order) {
    return {200, json::object_of(order, write_order), order.order_no};
  }
  static std::unexpected<Error> wrong_state(const Order& order, std::string_view rule) {
    return fail(Code::wrong_state, "the order is " + std::string(name_of(order.status)) + "; " + std::string(rule));
  }

 private:
  const std::string& order_no_;
  const std::string& user_id_;
};

}  // namespace orderonce::shop
