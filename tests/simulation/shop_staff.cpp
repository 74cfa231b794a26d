#include "shop_scene.hpp"

namespace orderonce::sim {

Task<> ShopScene::fulfil(Sale& sale) {
  const std::string& kind = sale.wish->kind();
  co_await pause(0ms, 1s);
  if (kind == "service" && world.chance(0.9)) {
    std::vector<Task<>> race;
    for (const std::string_view provider : kProviders) {
      if (world.chance(0.7)) race.push_back(accept(sale, provider));
    }
    co_await run_together(std::move(race));
  }

  const auto take = [&](std::string_view action, bool Sale::State::* effect) -> Task<> {
    const SharedCall call = step(action, sale);
    call->judge = [this, &sale, action, effect](const Reply& reply) {
      report.expect(!reply.is_success() || sale.state.*effect, Promise::durable, "{} of {} is not stored", action,
                    sale.order_no);
    };
    co_await perform_and_keep(call);
  };
  std::vector<Task<>> deeds;
  if (kind != "keys" && world.chance(0.8)) deeds.push_back(take("complete", &Sale::State::is_completed));
  if (kind != "keys" && world.chance(0.08)) deeds.push_back(take("fail", &Sale::State::has_failed));
  const std::int64_t whole = std::max<std::int64_t>(sale.wish->amount(), 1);
  for (const double chance : {0.12, 0.12}) {
    if (world.chance(chance)) deeds.push_back(refund(sale, world.chance(0.4) ? whole : world.between(1, whole)));
  }
  co_await run_together(std::move(deeds));
}

Task<> ShopScene::accept(Sale& sale, std::string_view provider) {
  const SharedCall call = step("accept", sale, fmt::format(R"({{"provider_id": "{}"}})", provider));
  call->judge = [this, &sale, provider](const Reply& reply) {
    if (!reply.is_success()) return;
    if (sale.accepted_by.empty()) sale.accepted_by = provider;
    const bool is_wanted = sale.wish->provider.empty() || sale.wish->provider == provider;
    report.expect(sale.accepted_by == provider && sale.state.provider == provider && is_wanted, Promise::never_oversold,
                  "booking {} is {}'s, but {} was told to take it", sale.order_no, sale.state.provider, provider);
  };
  co_await perform_and_keep(call);
}

Task<> ShopScene::refund(Sale& sale, std::int64_t amount) {
  co_await pause(0ms, 100ms);
  ++sale.refunds_asked;
  const SharedCall call = step("refunds", sale, fmt::format(R"({{"amount": {}}})", amount));
  call->request.headers.add("Idempotency-Key", new_name("key"));
  call->must_replay = true;
  call->judge = [this, &sale](const Reply& reply) {
    report.expect(!reply.is_success() || sale.refunds.contains(reply.text("refund_no")), Promise::durable,
                  "refund {} is not stored", reply.body);
  };
  co_await perform_and_keep(call);
}

// Not kept for an echo, since the key of a supply passes its retention.
Task<> ShopScene::supply(Ware& ware) {
  constexpr std::int64_t kPlenty = 60;
  if (!ware.is_limited || ware.supplied - ware.held > kPlenty) co_return;
  const std::int64_t units = world.between(1, kPlenty);
  ware.supplied += units;
  const bool is_file = ware.kind == "keys";
  const std::string target = fmt::format("/admin/v1/products/{}/{}", ware.sku, is_file ? "keys" : "stock");
  const auto call =
      std::make_shared<Call>(Call{is_file ? "import keys" : "add stock", request_with(kAdminKey, "POST", target)});
  if (is_file) {
    for (std::int64_t unit = 0; unit < units; ++unit) {
      call->request.body += card_keys_.emplace(new_name("CARD-0000"), nullptr).first->first + '\n';
    }
    call->request.headers.add("Content-Type", "text/plain");
  } else {
    call->request.body = fmt::format(R"({{"add": {}}})", units);
  }
  call->request.headers.add("Idempotency-Key", new_name("key"));
  call->must_replay = true;
  const Reply reply = co_await perform(call);
  report.expect(report.has_faults() || (reply.is_success() && (!is_file || number_of(reply.json, "added") == units)),
                Promise::sound, "{} units of {} got {}", units, ware.sku, reply.body);
}

Task<> ShopScene::issue_coupon() {
  Voucher& voucher = model_.vouchers.emplace_back(
      Voucher{new_name("coupon"), world.chance(0.3) ? 100 : 15, world.between(1, 12), world.between(1, 2)});
  co_await as_operator("put coupon", "PUT", "/admin/v1/coupons/" + voucher.code,
                       fmt::format(R"({{"percent_off": {}, "max_uses": {}, "per_user": {}}})", voucher.percent_off,
                                   voucher.max_uses, voucher.per_user));
  vouchers_on_offer_.push_back(&voucher);
}

// Takes any of the actions on offer, wise or not.
Task<> ShopScene::resolve_cases() {
  const Reply list = co_await as_operator("list cases", "GET", "/admin/v1/cases?state=open&limit=20");
  for (const json::Value& open : items_of(list.json, "data")) {
    const auto actions = items_of(open, "actions");
    report.count("case", text_of(open, "kind"));
    co_await as_operator("resolve case", "POST", fmt::format("/admin/v1/cases/{}/resolve", text_of(open, "id")),
                         fmt::format(R"({{"action": "{}", "note": "looked into"}})", world.one_of(actions).text));
  }
}

}  // namespace orderonce::sim
