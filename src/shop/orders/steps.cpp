#include "shop/orders/lifecycle.hpp"
#include "shop/orders/order_step.hpp"
#include "shop/orders/routes.hpp"

namespace orderonce::shop {
namespace {

class Cancel final : public OrderStep {
 public:
  using OrderStep::OrderStep;

 private:
  void prefetch_for(store::Batch& batch, const Order& order) override { want_holdings(batch, order); }

  Result<guard::Reply> decide_for(store::Batch& batch, const Order& order) override {
    if (order.status == Status::pending) close_unpaid(batch, order, Status::cancelled);
    if (order.status != Status::cancelled) return wrong_state(order, "only a pending one can be cancelled");
    return reply_with(order);
  }
};

}  // namespace

guard::ParsedWrite cancel_order(http::Call& call, Fields& /*body*/) { return std::make_unique<Cancel>(call); }

}  // namespace orderonce::shop
