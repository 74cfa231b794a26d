#include "shop/fulfilment/ledger.hpp"
#include "shop/fulfilment/routes.hpp"
#include "shop/orders/lifecycle.hpp"
#include "shop/orders/order_step.hpp"

// Each step first recognises that it has been taken, so that asking again changes nothing.
namespace orderonce::shop {
namespace {

using guard::Reply;

bool awaits_fulfilment(const Order& order) { return order.status == Status::paid || order.status == Status::accepted; }

bool is_former_provider(const Order& order, const std::string& provider) {
  return ('\n' + order.former_providers).contains('\n' + provider + '\n');
}

void remove_provider(Order& order) {
  const std::string provider = std::exchange(order.provider_id, "");
  if (!provider.empty() && !is_former_provider(order, provider)) order.former_providers += provider + '\n';
}

// A step towards completion, which may name the provider who takes it.
class ForwardStep : public OrderStep {
 public:
  ForwardStep(const http::Call& call, std::string provider) : OrderStep(call), provider_(std::move(provider)) {}

 protected:
  const std::string& provider() const { return provider_; }

  static Result<void> check_open(const Order& order) {
    if (!awaits_fulfilment(order)) return wrong_state(order, "only a paid or accepted one can take this step");
    if (order.is_undone()) return wrong_state(order, "it has been called off, and its money is to be refunded");
    return {};
  }

  virtual Result<void> take(store::Batch& batch, const Order& order) = 0;

 private:
  Result<Reply> decide_for(store::Batch& batch, const Order& order) final {
    if (!provider_.empty() && order.kind != Kind::service) {
      return fail(Code::wrong_state, "the order is not a booking, so it has no provider");
    }
    if (auto taken = take(batch, order); !taken) return fail(taken);
    return reply_with(order);
  }

  std::string provider_;
};

class Accept final : public ForwardStep {
 public:
  using ForwardStep::ForwardStep;

 private:
  Result<void> take(store::Batch& batch, const Order& order) override {
    const bool is_theirs = order.provider_id == provider();
    if (is_theirs && order.completed_at) return {};
    if (auto open = check_open(order); !open) return open;
    if (!is_theirs && !order.provider_id.empty()) return wrong_state(order, "it is another provider's");
    if (order.status == Status::accepted) return {};
    // A late copy of their first request must not hand it back to them.
    if (is_former_provider(order, provider())) {
      return wrong_state(order, "this provider has declined it, or an operator took it from them");
    }
    if (batch.now() >= order.accept_by()) return wrong_state(order, "the time to accept it has passed");
    batch.edit(order).provider_id = provider();
    move_to(batch, order, Status::accepted);
    return {};
  }
};

class Decline final : public ForwardStep {
 public:
  using ForwardStep::ForwardStep;

 private:
  void prefetch_for(store::Batch& batch, const Order& order) override {
    if (!order.requested_provider.empty()) want_for_giving_up(batch, order);
  }

  Result<void> take(store::Batch& batch, const Order& order) override {
    if (order.provider_id != provider() || order.failure == Failure::declined) return {};
    if (auto open = check_open(order); !open) return open;
    // A buyer who chose someone is not handed to whoever comes first.
    if (!order.requested_provider.empty()) {
      give_up(batch, order, Failure::declined);
      return {};
    }
    // Not `move_to`: a second `order.paid` would look like a second payment.
    Order& reopened = batch.edit(order);
    reopened.status = Status::paid;
    reopened.due_at = order.accept_by();
    emit_order_event(batch, "order.declined", order);  // while it still names who declined
    remove_provider(reopened);
    return {};
  }
};

class Reassign final : public ForwardStep {
 public:
  using ForwardStep::ForwardStep;

 private:
  Result<void> take(store::Batch& batch, const Order& order) override {
    if (auto open = check_open(order); !open) return open;
    if (order.provider_id != provider()) {
      Order& changed = batch.edit(order);
      remove_provider(changed);
      changed.provider_id = provider();
      if (order.status == Status::accepted) emit_order_event(batch, "order.reassigned", order);
    }
    if (order.status == Status::paid) move_to(batch, order, Status::accepted);
    return {};
  }
};

class Complete final : public ForwardStep {
 public:
  using ForwardStep::ForwardStep;

 private:
  Result<void> take(store::Batch& batch, const Order& order) override {
    if (!provider().empty() && provider() != order.provider_id) return wrong_state(order, "it is not this provider's");
    if (order.completed_at) return {};
    if (auto open = check_open(order); !open) return open;
    const bool is_booking = order.kind == Kind::service;
    if (is_booking && order.status != Status::accepted) return wrong_state(order, "a provider must accept it first");
    // The request could be the former provider's.
    if (provider().empty() && !order.former_providers.empty()) {
      return wrong_state(order, "it has changed hands, so send the provider_id of the one who completes it");
    }
    move_to(batch, order, Status::completed);
    if (is_booking) settle(batch, order);
    return {};
  }
};

class ReportFailure final : public OrderStep {
 public:
  ReportFailure(const http::Call& call, bool restocks) : OrderStep(call), restocks_(restocks) {}

 private:
  void prefetch_for(store::Batch& batch, const Order& order) override { want_for_giving_up(batch, order); }

  Result<Reply> decide_for(store::Batch& batch, const Order& order) override {
    if (order.failure) return reply_with(order);
    if (!awaits_fulfilment(order)) return wrong_state(order, "only a paid or accepted one can fail");
    for (const Item& item : order.items) {
      // Written off here, as they return below.
      const auto& product = batch.get<Product>(item.sku);
      if (!restocks_ && product.stock) batch.edit(product).supply(-item.quantity);
    }
    give_up(batch, order, Failure::reported);
    return reply_with(order);
  }

  bool restocks_;
};

template <class Step>
guard::ParsedWrite by_provider(http::Call& call, Fields& body) {
  return std::make_unique<Step>(call, body.text("provider_id"));
}

guard::ParsedWrite complete(http::Call& call, Fields& body) {
  return std::make_unique<Complete>(call, body.optional_text("provider_id").value_or(""));
}

guard::ParsedWrite report_failure(http::Call& call, Fields& body) {
  return std::make_unique<ReportFailure>(call, body.optional_boolean("restock").value_or(true));
}

}  // namespace

void add_fulfilment_steps(guard::Api& api) {
  using guard::KeyRule;
  using http::Role;
  api.write("POST /v1/orders/{order_no}/accept", Role::merchant, KeyRule::optional, by_provider<Accept>);
  api.write("POST /v1/orders/{order_no}/decline", Role::merchant, KeyRule::optional, by_provider<Decline>);
  api.write("POST /v1/orders/{order_no}/complete", Role::merchant, KeyRule::optional, complete);
  api.write("POST /v1/orders/{order_no}/fail", Role::merchant, KeyRule::optional, report_failure);
  api.write("POST /admin/v1/orders/{order_no}/reassign", Role::admin, KeyRule::optional, by_provider<Reassign>);
}

}  // namespace orderonce::shop
