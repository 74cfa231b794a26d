#include "shop/payments/notices.hpp"

#include <fmt/core.h>

#include "core/encoding.hpp"
#include "core/log.hpp"
#include "core/text.hpp"
#include "shop/card_keys/delivery.hpp"
#include "shop/orders/lifecycle.hpp"
#include "shop/payments/attempts.hpp"
#include "shop/payments/cases.hpp"
#include "shop/payments/refunds.hpp"

namespace orderonce::shop {
namespace {

using channels::NoticeResult;
using channels::PaymentNotice;

constexpr std::string_view kRoute = "POST /v1/callbacks/{channel}";

bool reports_the_same(const Payment& payment, const PaymentNotice& notice) {
  return payment.order_no == notice.order_no && payment.amount == notice.amount &&
         equals_ignoring_case(payment.currency, notice.currency);
}

// Why the payment cannot be this order's. Empty if it can.
std::string find_mismatch(const Order* order, const PaymentNotice& notice) {
  if (!notice.fault.empty()) return notice.fault;
  if (order == nullptr) return "there is no such order";
  if (order->amount == notice.amount && order->amount > 0 && equals_ignoring_case(order->currency, notice.currency))
    return {};
  return fmt::format("the order is for {} {}", order->amount, order->currency);
}

bool can_be_honoured(store::Batch& batch, const Order& order, Millis late_grace) {
  if (batch.now() > order.pay_by + late_grace) return false;
  const bool has_units =
      order.status == Status::pending || (order.status == Status::expired && can_hold_again(batch, order));
  return has_units && has_keys_for(batch, order);
}

void give_back(store::Batch& batch, const Order& order, const Payment& payment) {
  // Still pending: the server was down past the grace, or its keys were withdrawn.
  if (order.status == Status::pending) {
    close_unpaid(batch, order, order.is_payable(batch.now()) ? Status::cancelled : Status::expired);
  }
  return_payment(batch, payment);
}

class RecordNotice final : public store::Command {
 public:
  RecordNotice(const ShopSettings& settings, std::string_view channel, const channels::Notice& notice)
      : settings_(settings), channel_(channel), notice_(notice) {}

  NoticeResult result = NoticeResult::ignored;
  std::string user_id;

  void prefetch(store::Batch& batch) override {
    const auto* notice = std::get_if<PaymentNotice>(&notice_);
    if (notice == nullptr) return;
    const auto* order = batch.peek<Order>(order_id_in(notice->order_no));
    batch.want<Payment>(payment_key_for(notice->transaction_id, channel_));
    if (order != nullptr && !order->paid_at) want_attempts(batch, *order);
    // A resend finds its order paid, and need not wait for a hot product's lock.
    if (order == nullptr || order->paid_at || (order->status == Status::pending && order->kind != Kind::keys)) return;
    want_holdings(batch, *order);
    want_keys_for(batch, *order);
  }

  void decide(store::Batch& batch) override {
    if (const auto* payment = std::get_if<PaymentNotice>(&notice_)) result = record_payment(batch, *payment);
    if (const auto* refund = std::get_if<channels::RefundNotice>(&notice_))
      result = settle_refund(batch, channel_, *refund);
  }

 private:
  NoticeResult record_payment(store::Batch& batch, const PaymentNotice& notice) {
    const Order* order =
        visible_order(batch.find<Order>(order_id_in(notice.order_no)), notice.order_no, "").value_or(nullptr);
    if (order != nullptr) user_id = order->user_id;

    std::string key = payment_key_for(notice.transaction_id, channel_);
    std::string mismatch = find_mismatch(order, notice);
    if (const auto* known = batch.find<Payment>(key)) {
      if (known->id == recorded_id_) return result;  // our own commit, whose answer was lost
      if (reports_the_same(*known, notice)) return NoticeResult::duplicate;
      // Each other story about one transaction is recorded too, and once.
      key +=
          '\t' + to_hex(sha256(fmt::format("{}\t{}\t{}", notice.order_no, notice.amount, to_lower(notice.currency))));
      if (batch.find<Payment>(key) != nullptr) return NoticeResult::duplicate;
      mismatch = "that transaction was reported before with other content";
    }

    NoticeResult outcome = NoticeResult::mismatch;
    if (mismatch.empty()) {
      mark_attempt_paid(batch, *order, channel_, notice.attempt_no);
      outcome = can_be_honoured(batch, *order, settings_.late_grace) ? NoticeResult::applied : NoticeResult::refund_due;
    }
    const Payment& payment =
        batch.insert(Payment{.payment_key = key,
                             .id = recorded_id_ = new_id(),
                             .channel = std::string(channel_),
                             .transaction_id = notice.transaction_id,
                             .order_no = notice.order_no,
                             .order_id = order != nullptr ? std::optional(order->id) : std::nullopt,
                             .amount = notice.amount,
                             .currency = notice.currency,
                             .result = outcome});
    if (outcome == NoticeResult::applied) mark_paid(batch, *order, key);
    if (outcome == NoticeResult::refund_due) give_back(batch, *order, payment);
    if (outcome != NoticeResult::mismatch) return outcome;
    open_case(batch, {.kind = CaseKind::payment_mismatch,
                      .subject = key,
                      .order_no = notice.order_no,
                      .amount = notice.amount,
                      .detail = fmt::format("{} reported {} {} in transaction {}, but {}", channel_, notice.amount,
                                            notice.currency, notice.transaction_id, mismatch)});
    return NoticeResult::mismatch;
  }

  const ShopSettings& settings_;
  std::string_view channel_;
  const channels::Notice& notice_;
  Id recorded_id_ = 0;
};

}  // namespace

Task<Result<void>> record_found_payment(const Shop& shop, std::string_view channel, const PaymentNotice& payment) {
  const channels::Notice notice = payment;
  RecordNotice command(shop.settings, channel, notice);
  const auto committed = co_await shop.store.commit(command);
  if (committed) {
    log::info("payment_found", {{"channel", channel},
                                {"key", payment.transaction_id},
                                {"outcome", name_of(command.result)},
                                {"order_no", payment.order_no}});
  }
  co_return committed;
}

Task<Result<NoticeResult>> record_notice(const Shop& shop, guard::Observer& observer, std::string_view channel,
                                         const channels::Notice& notice) {
  if (std::holds_alternative<channels::OtherNotice>(notice)) co_return NoticeResult::ignored;
  RecordNotice command(shop.settings, channel, notice);
  if (auto committed = co_await shop.store.commit(command, Priority::request); !committed) co_return fail(committed);

  const auto* payment = std::get_if<PaymentNotice>(&notice);
  const std::string& key =
      payment != nullptr ? payment->transaction_id : std::get<channels::RefundNotice>(notice).refund_no;
  const std::string_view order_no = payment != nullptr ? payment->order_no : std::string_view();
  if (command.result == NoticeResult::duplicate) {
    observer.intercepted({.layer = guard::Layer::callback_log,
                          .route = kRoute,
                          .user_id = command.user_id,
                          .key = key,
                          .order_no = order_no});
  } else {
    log::info("notice",
              {{"channel", channel}, {"key", key}, {"outcome", name_of(command.result)}, {"order_no", order_no}});
  }
  co_return command.result;
}

Task<Result<http::Response>> receive_notice(const Shop& shop, guard::Observer& observer, const http::Call& call) {
  const auto found = shop.settings.channels.find(call.path_values[0]);
  if (found == shop.settings.channels.end()) co_return fail(Code::not_found, "no such payment channel is set up");
  const auto& [name, channel] = *found;
  const auto notice = channel->read_notice(call.request);
  if (!notice) {
    // A wrong key in the settings shows here first.
    log::warning("notice_refused", {{"channel", name}, {"cause", notice.error().detail}});
    co_return fail(notice);
  }
  const auto result = co_await record_notice(shop, observer, name, *notice);
  if (!result) co_return fail(result);
  co_return channel->acknowledge(*result);
}

}  // namespace orderonce::shop
