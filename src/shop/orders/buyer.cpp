#include "shop/orders/buyer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "core/encoding.hpp"
#include "core/text.hpp"

namespace orderonce::shop {

std::string pack(const std::vector<OpenOrder>& orders) {
  std::string text;
  for (const OpenOrder& open : orders) {
    text += fmt::format("{} {} {}\n", open.id, open.purchase, open.matters_until.time_since_epoch().count());
  }
  return text;
}

void unpack(std::string_view text, std::vector<OpenOrder>& orders) {
  while (!text.empty()) {
    const auto id = parse_integer(take_until(text, ' '));
    const auto purchase = parse_integer(take_until(text, ' '));
    const auto until = parse_integer(take_until(text, '\n'));
    if (!id || !purchase || !until) throw std::runtime_error("a buyer's open orders cannot be read");
    orders.push_back({*id, *purchase, Instant(Millis(*until))});
  }
}

std::int64_t purchase_of(const OrderRequest& request) {
  std::vector<std::string_view> skus;
  skus.reserve(request.items.size());
  for (const Item& item : request.items) skus.emplace_back(item.sku);
  std::ranges::sort(skus);
  std::string text = request.provider_id;
  for (const std::string_view sku : skus) text.append("\t").append(sku);
  return static_cast<std::int64_t>(leading_number(sha256(text)) >> 1U);
}

bool blocks_repeat(const Order& order, Millis repeat_window, Instant time) {
  if (order.status == Status::pending) return order.is_payable(time);
  return !order.is_closed_unpaid() && !order.is_undone() && time < order.created_at + repeat_window;
}

bool History::may_block(const OpenOrder& open, Instant time) const {
  return repeat_window_ > 0ms && open.purchase == purchase_ && time < open.matters_until;
}

bool History::may_be_at_cap(const Buyer& buyer, Instant time) const {
  return unpaid_cap_ > 0 && std::ranges::count_if(buyer.open_orders, [&](const OpenOrder& open) {
                              return time < open.matters_until;
                            }) >= unpaid_cap_;
}

void History::prefetch(store::Batch& batch) const {
  const auto* buyer = batch.peek<Buyer>(user_id_);
  if (buyer == nullptr) return;
  const bool needs_all = may_be_at_cap(*buyer, batch.now());
  bool needs_newest_match = true;
  for (const OpenOrder& open : std::views::reverse(buyer->open_orders)) {
    if (needs_all || (may_block(open, batch.now()) && std::exchange(needs_newest_match, false))) {
      batch.want<Order>(open.id);
    }
  }
}

const Order* History::find_blocking(store::Batch& batch) const {
  const auto* buyer = batch.find<Buyer>(user_id_);
  if (buyer == nullptr) return nullptr;
  for (const OpenOrder& open : std::views::reverse(buyer->open_orders)) {
    if (!may_block(open, batch.now())) continue;
    const auto& order = batch.get<Order>(open.id);
    if (blocks_repeat(order, repeat_window_, batch.now())) return &order;
  }
  return nullptr;
}

bool History::is_at_unpaid_cap(store::Batch& batch) const {
  const auto* buyer = batch.find<Buyer>(user_id_);
  return buyer != nullptr && may_be_at_cap(*buyer, batch.now()) &&
         std::ranges::count_if(buyer->open_orders, [&](const OpenOrder& open) {
           return batch.get<Order>(open.id).is_payable(batch.now());
         }) >= unpaid_cap_;
}

Id History::add(store::Batch& batch, const Order& order) const {
  const auto* stored = batch.find<Buyer>(user_id_);
  Buyer& buyer = stored != nullptr ? batch.edit(*stored) : batch.insert(Buyer{.user_id = user_id_});
  std::erase_if(buyer.open_orders, [&](const OpenOrder& open) {
    const auto* known = batch.loaded<Order>(open.id);
    return open.matters_until <= batch.now() ||
           (known != nullptr && !blocks_repeat(*known, repeat_window_, batch.now()));
  });
  const Instant until = std::max(order.amount > 0 ? order.pay_by : order.created_at, order.created_at + repeat_window_);
  if (repeat_window_ > 0ms || unpaid_cap_ > 0) buyer.open_orders.push_back({order.id, purchase_, until});
  return std::exchange(buyer.last_order_id, order.id);
}

}  // namespace orderonce::shop
