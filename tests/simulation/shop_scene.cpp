#include "shop_scene.hpp"

#include "core/encoding.hpp"

namespace orderonce::sim {

ShopScene::ShopScene(World& given_world, const Plan& given_plan, DatabaseServer& database)
    : Scene(given_world, given_plan), model_(world, plan, database) {
  model_.wares = {{"shirt", "goods", 1990},
                  {"mug", "goods", 701, true},
                  {"cap", "goods", 503, true},
                  {"card", "keys", 1000, true},
                  {"pass", "keys", 333, true},
                  {"boost", "service", 5001, false, 1250},
                  {"coach", "service", 777, true, 333}};
  start_peer([this](const http::Request& request) { return receive_event(request); });
  report.count("total", "orders lost", 0);
  report.count("total", "orders doubled", 0);
}

std::string ShopScene::settings() const {
  return fmt::format(R"("orders": {{"repeat_window": "{0}ms", "pay_within": "{1}ms", "late_grace": "{2}ms",
      "token_ttl": "4s", "accept_within": "4s"}},
    "payments": {{"refund_overdue": "5s", "signed": {{"secret": "whsec_{3}"}}}},
    "events": {{"webhook": [{{"url": "http://127.0.0.1:{4}/", "secret": "whsec_{3}", "concurrency": 64}}]}},
    "retention": {{"events": "30s", "interceptions": "30s", "alerts": "30s"}})",
                     kRepeatWindow.count(), kPayWithin.count(), kLateGrace.count(), to_base64(kChannelKey), kPeerPort);
}

Task<> ShopScene::prepare() {
  for (const Ware& ware : model_.wares) {
    const Reply reply = co_await as_operator(
        "put product", "PUT", "/admin/v1/products/" + ware.sku,
        fmt::format(R"({{"name": "{}", "kind": "{}", "price": {}, "commission_bps": {}{}}})", ware.sku, ware.kind,
                    ware.price, ware.commission_bps, ware.is_limited ? R"(, "initial_stock": 0)" : ""));
    report.expect(reply.is_success(), Promise::sound, "a product was refused: {}", reply.body);
  }
  co_await issue_coupon();
}

Task<> ShopScene::next_story() {
  if (world.chance(0.25)) return echo();
  if (world.chance(0.08)) return supply(world.one_of(model_.wares));
  if (world.chance(0.01)) return issue_coupon();
  if (world.chance(0.005)) return resolve_cases();
  Wish wish = draw_wish();
  if (world.chance(0.15)) begin(buy(wish));  // in a second tab
  return buy(std::move(wish));
}

SharedCall ShopScene::step(std::string_view action, const Sale& sale, std::string body) {
  const std::string target = fmt::format("/v1/orders/{}/{}", sale.order_no, action);
  return std::make_shared<Call>(Call{action, request_with(kApiKey, "POST", target, std::move(body))});
}

// Asks through the API for all that was acknowledged.
Task<> ShopScene::check_the_end() {
  std::unordered_map<std::string, const Wish*> missing = acknowledged_;
  std::string cursor;
  do {
    const Reply page = co_await perform(std::make_shared<Call>(
        Call{"list orders", request_with(kApiKey, "GET", "/v1/orders?limit=1000&cursor=" + cursor)}));
    for (const json::Value& order : items_of(page.json, "data")) {
      const auto found = missing.find(text_of(order, "order_no"));
      if (found != missing.end() && found->second->key == text_of(order, "request_no")) missing.erase(found);
    }
    cursor = page.text("next_cursor");
  } while (!cursor.empty());
  // After a fault no call is made any more.
  if (report.has_faults()) co_return;
  report.count("total", "orders lost", std::ssize(missing));
  report.expect(missing.empty(), Promise::durable, "{} orders that were acknowledged are gone", missing.size());

  std::vector<Task<>> readings;
  const auto read = [this](Sale& sale) -> Task<> { co_await perform(call_to_read(sale)); };
  for (Sale& sale : model_.sales) {
    if (sale.deliveries > 0) readings.push_back(read(sale));
  }
  co_await run_together(std::move(readings));

  for (const Ware& ware : model_.wares) {
    const Reply reply = co_await as_operator("read product", "GET", "/admin/v1/products/" + ware.sku);
    report.expect(!ware.is_limited || number_of(reply.json, "stock") == ware.supplied - ware.held,
                  Promise::never_oversold, "{} should have {} free units: {}", ware.sku, ware.supplied - ware.held,
                  reply.body);
  }
  for (const Voucher* voucher : vouchers_on_offer_) {
    const Reply reply = co_await as_operator("read coupon", "GET", "/admin/v1/coupons/" + voucher->code);
    report.expect(number_of(reply.json, "uses") == voucher->uses, Promise::never_oversold,
                  "coupon {} should have {} uses: {}", voucher->code, voucher->uses, reply.body);
  }
  co_await check_ledgers();
}

Task<> ShopScene::check_ledgers() {
  for (const std::string_view provider : kProviders) {
    const Reply reply =
        co_await as_operator("read ledger", "GET", fmt::format("/admin/v1/providers/{}/ledger", provider));
    std::int64_t earned = 0;
    for (const Sale& sale : model_.sales) {
      if (!sale.state.is_completed || sale.state.provider != provider) continue;
      const std::int64_t net = sale.wish->amount() - sale.state.refunded;
      earned += net - (net * sale.wish->lines.front().ware->commission_bps / 10'000);
    }
    report.expect(number_of(reply.json, "balance") == earned, Promise::sound,
                  "{} has earned {}, but the ledger says {}", provider, earned, reply.text("balance"));
  }
}

std::unique_ptr<Scene> make_shop_scene(World& world, const Plan& plan, DatabaseServer& database) {
  return std::make_unique<ShopScene>(world, plan, database);
}

}  // namespace orderonce::sim
