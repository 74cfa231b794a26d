#include "core/encoding.hpp"
#include "shop_scene.hpp"

namespace orderonce::sim {
namespace {

std::string payment_body(std::string_view order_no, std::string_view transaction, std::int64_t amount) {
  return fmt::format(
      R"({{"type":"payment.succeeded","data":{{"order_no":"{}","transaction_id":"{}","amount":{},"currency":"CNY"}}}})",
      order_no, transaction, amount);
}

}  // namespace

// Each try is signed anew, under one id.
SharedCall ShopScene::notice(std::string_view kind, std::string body, const Mac& key) {
  auto call = std::make_shared<Call>(Call{kind, {"POST", "/v1/callbacks/signed", {}, std::move(body)}});
  call->on_try = [this, &key, id = new_name("notice")](http::Request& request) {
    const std::string time = std::to_string(unix_seconds(world.true_time()));
    request.headers = {{"webhook-id", id},
                       {"webhook-timestamp", time},
                       {"webhook-signature", "v1," + to_base64(key.sign(id + '.' + time + '.' + request.body))}};
  };
  return call;
}

Task<> ShopScene::report_payment(std::string order_no, std::string transaction, std::int64_t amount,
                                 bool must_mismatch) {
  const Transfer& transfer = model_.transfers[Transfer::name_for(transaction, amount)] = {order_no, must_mismatch};
  const SharedCall call = notice("payment notice", payment_body(order_no, transaction, amount), channel_key_);
  call->judge = [this, &transfer, transaction](const Reply& reply) {
    // A signature goes stale if time jumps while it is on its way.
    if (reply.is_open() || (reply.status == 401 && world.true_time() > reply.sent.time + 4min)) return;
    if (!report.expect(!transfer.result.empty(), Promise::durable, "{} got {}, but is not stored", transaction,
                       reply.body))
      return;
    const bool could_be_first = transfer.recorded_at_step >= reply.sent.step && reply.outcome == transfer.result;
    report.expect(could_be_first || reply.outcome == "duplicate", Promise::payment_recorded_once,
                  "{} is stored as {}, and then got {}", transaction, transfer.result, reply.outcome);
  };
  co_await perform_and_keep(call);
}

Task<> ShopScene::pay(Sale& sale) {
  const std::string transaction = new_name("transaction");
  const std::int64_t amount = sale.wish->amount();
  co_await report_payment(sale.order_no, transaction, amount, amount == 0);
  const bool is_recorded = !model_.transfers[Transfer::name_for(transaction, amount)].result.empty();
  if (is_recorded && world.chance(0.01)) co_await report_payment(sale.order_no, transaction, amount + 1, true);
}

Task<> ShopScene::pay_wrongly(Sale& sale) {
  const std::int64_t amount = sale.wish->amount();
  if (world.chance(0.4)) co_return co_await report_payment(sale.order_no, new_name("transaction"), amount + 1, true);
  if (world.chance(0.6)) co_return co_await report_payment(new_name("order"), new_name("transaction"), amount, true);
  const Mac forgers("a key that the shop does not know");
  const Reply reply =
      co_await perform(notice("forged notice", payment_body(sale.order_no, new_name("forged"), amount), forgers));
  report.expect(!reply.is_success(), Promise::payment_recorded_once, "a forged notice got {}", reply.body);
}

// Some are never confirmed, and are left to an operator.
Task<> ShopScene::pay_out(std::string refund_no) {
  if (world.chance(0.05)) co_return;
  co_await pause(0ms, 1s);
  const std::string_view fate = world.chance(0.85) ? "succeeded" : "failed";
  co_await perform_and_keep(
      notice("refund notice", fmt::format(R"({{"type":"refund.{}","data":{{"refund_no":"{}"}}}})", fate, refund_no),
             channel_key_));
}

Task<http::Response> ShopScene::receive_event(const http::Request& request) {
  if (world.strikes("receiver refuses an event", 0.02)) co_return http::Response{world.chance(0.5) ? 500 : 503};
  if (world.strikes("receiver is slow", 0.002)) co_await pause(0ms, 5s);
  const json::Value event = json::parse(request.body).value();
  const bool is_new = model_.take_event(std::string(request.headers.find("webhook-id").value()), request.body, event);
  if (is_new && text_of(event, "type") == "refund.requested") begin(pay_out(text_of(*event.find("data"), "refund_no")));
  co_return http::Response{204};
}

}  // namespace orderonce::sim
