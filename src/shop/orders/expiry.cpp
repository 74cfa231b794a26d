#include "shop/orders/lifecycle.hpp"
#include "shop/orders/routes.hpp"

namespace orderonce::shop {
namespace {

// Few enough that the orders which share their batch hardly notice.
constexpr std::int64_t kOrdersPerStep = 256;

struct Expire : store::Command {
  std::vector<Id> ids;

  void prefetch(store::Batch& batch) override {
    for (const Id id : ids) {
      const auto* order = batch.peek<Order>(id);
      if (order == nullptr) continue;
      if (order->status == Status::pending) want_holdings(batch, *order);
      if (order->status == Status::paid) want_for_giving_up(batch, *order);
    }
  }

  // They were found without a lock, and may have been paid or accepted since.
  void decide(store::Batch& batch) override {
    for (const Id id : ids) {
      const auto& order = batch.get<Order>(id);
      if (order.status == Status::pending) close_unpaid(batch, order, Status::expired);
      if (order.status == Status::paid && order.due_at && *order.due_at <= batch.now()) {
        give_up(batch, order, Failure::not_accepted);
      }
    }
  }
};

}  // namespace

Task<Result<bool>> expire_orders(store::Store& store) {
  auto due = co_await store.read([](store::Reader& reader) -> Result<std::vector<Id>> {
    std::vector<Id> ids;
    reader.query("SELECT id FROM orders WHERE due_at <= ? ORDER BY due_at LIMIT ?", {now(), kOrdersPerStep},
                 [&](store::Cells cells) { ids.push_back(cells[0].number); });
    return ids;
  });
  if (!due) co_return fail(due);
  if (due->empty()) co_return false;
  Expire command;
  command.ids = std::move(*due);
  if (auto committed = co_await store.commit(command); !committed) co_return fail(committed);
  co_return std::ssize(command.ids) == kOrdersPerStep;
}

}  // namespace orderonce::shop
