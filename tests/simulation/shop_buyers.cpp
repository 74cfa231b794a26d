#include "core/json_writer.hpp"
#include "shop_scene.hpp"

namespace orderonce::sim {
namespace {

std::string body_for(const Wish& wish, std::int64_t number) {
  json::Writer out = json::object();
  out.objects("items", wish.lines, [](json::Writer& item, const Line& line) {
    item.field("sku", line.ware->sku).field("quantity", line.quantity);
  });
  out.field("expected_amount", wish.amount() + (wish.expects_wrong_amount ? 1 : 0));
  if (wish.voucher != nullptr) out.field("coupon", wish.voucher->code);
  if (!wish.provider.empty()) out.field("provider_id", wish.provider);
  if (!wish.repeat_of.empty()) out.field("repeat_of", wish.repeat_of);
  return out.name("metadata").begin_object().field("wish", number).end_object().end_object().take();
}

SharedCall call_by(const Wish& wish, std::string_view kind, std::string target, std::string body = {}) {
  auto call = std::make_shared<Call>(Call{kind, request_with(kApiKey, "POST", std::move(target), std::move(body))});
  call->request.headers.add("X-User-Id", wish.buyer);
  return call;
}

bool could_be_refused_as(const Wish& wish, std::string_view code) {
  if (code == "out_of_stock") return std::ranges::any_of(wish.lines, &Ware::is_limited, &Line::ware);
  if (code == "coupon_unavailable") return wish.voucher != nullptr;
  if (code == "price_changed") return wish.expects_wrong_amount;
  if (code == "token_expired") return wish.key.starts_with("ot_");
  return code == "too_many_unpaid" || code == "duplicate_order" || code == "key_reused";
}

}  // namespace

// Buyers come and go, so that some are new to every node and others have several orders open.
Wish ShopScene::draw_wish() {
  Wish wish{.buyer = fmt::format("buyer-{}", (std::ssize(model_.wishes) / 6) + world.between(0, 100))};
  const Ware& chosen = world.one_of(model_.wares);
  for (Ware& ware : model_.wares) {
    const bool is_added = ware.kind == chosen.kind && ware.kind != "service" && world.chance(0.15);
    if (&ware == &chosen || is_added) wish.lines.push_back({&ware, world.between(1, 3)});
  }
  if (chosen.kind == "service" && world.chance(0.3)) wish.provider = world.one_of(kProviders);
  if (world.chance(0.15))
    wish.voucher = world.chance(0.7) ? vouchers_on_offer_.back() : world.one_of(vouchers_on_offer_);
  wish.expects_wrong_amount = world.chance(0.02);
  return wish;
}

Task<> ShopScene::buy(Wish wish) {
  if (world.chance(0.5)) {
    wish.key = new_name("key");
  } else {
    wish.key = (co_await perform(call_by(wish, "token", "/v1/tokens"))).text("token");
  }
  co_await pause(0ms, world.chance(0.03) ? 6s : 50ms);
  Reply reply = co_await place(wish);
  // A refusal has not used up the key.
  if (reply.is_refusal() && world.chance(0.5)) {
    wish.repeat_of = reply.text("order_no");
    wish.voucher = nullptr;
    wish.expects_wrong_amount = false;
    reply = co_await place(wish);
    if (reply.is_success()) report.count("order", "made under a key that was refused");
  }
  Sale* sale = reply.is_success() ? model_.find_sale(reply.text("order_no")) : nullptr;
  if (sale == nullptr) co_return;
  if (world.chance(0.03)) co_await place(wish);  // other content, since it has another number
  co_await follow(*sale);
  if (sale->state.status != "cancelled" || !world.chance(0.5)) co_return;
  wish.repeat_of.clear();
  begin(buy(wish));
}

Task<Reply> ShopScene::place(Wish content) {
  Wish& wish = model_.wishes.emplace_back(std::move(content));
  const SharedCall call = call_by(wish, "order", "/v1/orders", body_for(wish, std::ssize(model_.wishes) - 1));
  call->request.headers.add("Idempotency-Key", wish.key);
  call->must_replay = true;
  call->on_try = [&wish](http::Request& /*request*/) { ++wish.tries_not_refused; };
  call->judge = [this, &wish](const Reply& reply) { judge_order_reply(wish, reply); };
  return perform_and_keep(call);
}

void ShopScene::judge_order_reply(Wish& wish, const Reply& reply) {
  const Sale* stored = model_.sale_under_key(wish);
  const bool is_made = stored != nullptr && stored->wish == &wish;
  if (reply.is_success()) {
    const Sale* named = model_.find_sale(reply.text("order_no"));
    acknowledged_[reply.text("order_no")] = &wish;
    if (!report.expect(named != nullptr, Promise::durable, "{} is not committed", reply.body))
      report.count("total", "orders lost");
    report.expect(named == nullptr || named->wish == &wish, Promise::one_order_for_a_key, "{} is another request's",
                  reply.body);
    return;
  }
  if (reply.is_refusal()) --wish.tries_not_refused;
  report.expect(!is_made || wish.tries_not_refused > 0, Promise::refusal_changes_nothing,
                "every try under {} was refused, but it has an order", wish.key);
  if (reply.is_open()) return;

  report.expect(could_be_refused_as(wish, reply.outcome), Promise::sound, "{} got {}", wish.key, reply.body);
  if (reply.outcome == "key_reused") {
    report.expect(stored != nullptr && !is_made, Promise::refusal_changes_nothing, "{} was used up by no order",
                  wish.key);
    return;
  }
  report.expect(stored == nullptr || stored->made_at_step >= reply.sent.step, Promise::one_order_for_a_key,
                "{} had an order, but got {}", wish.key, reply.outcome);
  if (reply.outcome != "duplicate_order") return;
  const Sale* blocking = model_.find_sale(reply.text("order_no"));
  report.expect(blocking != nullptr && blocking != stored && blocking->wish->purchase() == wish.purchase() &&
                    blocking->order_no != wish.repeat_of && model_.may_block(*blocking, reply.sent),
                Promise::one_order_for_a_purchase, "{} was wrongly refused: {}", wish.key, reply.body);
}

Task<> ShopScene::follow(Sale& sale) {
  const bool is_late = world.chance(0.12);
  co_await (is_late ? pause(kPayWithin - 500ms, kPayWithin + kLateGrace + 1s) : pause(0ms, 1s));
  // Any of these may race with the others.
  std::vector<Task<>> deeds;
  if (world.chance(0.2)) deeds.push_back(cancel(sale));
  for (const double chance : {0.8, 0.05}) {
    if (world.chance(chance)) deeds.push_back(pay(sale));
  }
  if (world.chance(0.04)) deeds.push_back(pay_wrongly(sale));
  co_await run_together(std::move(deeds));
  if (world.chance(0.5)) co_await perform_and_keep(call_to_read(sale));
  if (sale.state.is_paid || world.chance(0.05)) co_await fulfil(sale);
}

Task<> ShopScene::cancel(Sale& sale) {
  sale.was_asked_to_cancel = true;
  const SharedCall call = call_by(*sale.wish, "cancel", "/v1/orders/" + sale.order_no + "/cancel");
  call->judge = [this, &sale](const Reply& reply) {
    const bool fits = reply.is_success() == (sale.state.status == "cancelled") && sale.state.status != "pending";
    report.expect(reply.is_open() || fits, Promise::durable, "order {} is {}, but its cancelling got {}", sale.order_no,
                  sale.state.status, reply.outcome);
  };
  co_await perform_and_keep(call);
}

SharedCall ShopScene::call_to_read(Sale& sale) {
  auto call = std::make_shared<Call>(Call{"read order", request_with(kApiKey, "GET", "/v1/orders/" + sale.order_no)});
  call->judge = [this, &sale](const Reply& reply) {
    if (reply.is_open()) return;
    const bool had_moved_on = sale.left_pending_at_step != 0 && sale.left_pending_at_step < reply.sent.step;
    report.expect(reply.is_success() && (!had_moved_on || reply.text("status") != "pending"), Promise::durable,
                  "order {} is {}, but reads as {}", sale.order_no, sale.state.status, reply.body);
    judge_card_keys(sale, reply);
  };
  return call;
}

void ShopScene::judge_card_keys(Sale& sale, const Reply& reply) {
  std::vector<std::string> keys;
  for (const json::Value& key : items_of(reply.json, "keys")) keys.push_back(key.text);
  const bool is_delivered = sale.wish->kind() == "keys" && !reply.text("paid_at").empty();
  report.expect(std::ssize(keys) == (is_delivered ? sale.wish->units() : 0), Promise::payment_recorded_once,
                "the card keys do not fit: {}", reply.body);
  if (keys.empty() || keys == sale.card_keys) return;
  for (const std::string& key : keys) {
    const bool is_free = card_keys_.contains(key) && std::exchange(card_keys_[key], &sale) == nullptr;
    report.expect(is_free && sale.card_keys.empty(), Promise::never_oversold, "order {} may not have {}", sale.order_no,
                  key);
  }
  report.count("total", "card keys delivered", std::ssize(keys));
  sale.card_keys = std::move(keys);
}

}  // namespace orderonce::sim
