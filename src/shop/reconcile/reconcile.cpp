#include "shop/reconcile/reconcile.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <unordered_map>

#include "channels/bills/cells.hpp"
#include "channels/china.hpp"
#include "shop/orders/order.hpp"
#include "shop/payments/rows.hpp"

namespace orderonce::shop {
namespace {

using channels::BillRow;
using channels::china_time;
using channels::to_yuan;
using DifferenceKind = Difference::Kind;

constexpr Millis kDay = 24h;
// How far our clock and the channel's may be apart.
constexpr Millis kClockSkew = 1min;
// How long after a payment we may learn of it: the channels resend a notice for about a day.
constexpr Millis kNoticeDelay = 26h;
// How long a refund usually takes to reach the channel.
constexpr Millis kRefundDelay = 10min;
// A merchant order number is ours, then what tells its attempts apart.
constexpr std::size_t kOrderNoSize = 23;

// One side of the bills: their payments, or their refunds.
struct Side {
  std::set<Instant> days;
  std::unordered_map<std::string_view, const DailyBill*> listed_in;  // by transaction id or refund number
};

class Reconciler {
 public:
  Reconciler(store::Reader& reader, std::string_view channel) : reader_(reader), channel_(channel) {}

  void compare(const DailyBill& daily) {
    const channels::Bill& bill = daily.bill;
    if (bill.lists_payments) payments_.days.insert(daily.day);
    if (bill.lists_refunds) refunds_.days.insert(daily.day);
    if (bill.stated_rows != std::ssize(bill.rows)) {
      add(DifferenceKind::incomplete_bill,
          fmt::format(
              "{} has {} rows, but {}", daily.name, bill.rows.size(),
              bill.stated_rows ? fmt::format("its totals count {}", *bill.stated_rows) : "no totals: it is cut short"));
    }
    for (const BillRow& row : bill.rows) compare_row(daily, row);
  }

  Reconciliation finish() {
    each_recorded<Payment>(payments_, [&](const Payment& payment) {
      // It was made after its order, and before we heard of it.
      const Instant recorded = time_of(payment.id);
      const Instant earliest =
          std::min(recorded, payment.order_id ? time_of(*payment.order_id) : recorded - kNoticeDelay);
      if (payments_.listed_in.contains(payment.transaction_id)) return;
      report_unlisted(payments_, earliest, recorded,
                      fmt::format("payment {} of {} for order {}, recorded {}", payment.transaction_id,
                                  to_yuan(payment.amount), payment.order_no, china_time(recorded)));
    });
    each_recorded<Refund>(refunds_, [&](const Refund& refund) {
      if (refund.status != RefundStatus::succeeded || refunds_.listed_in.contains(refund.refund_no)) return;
      const Instant started = time_of(refund.id);
      report_unlisted(
          refunds_, started, started + kRefundDelay,
          fmt::format("refund {} of {}, started {}", refund.refund_no, to_yuan(refund.amount), china_time(started)));
    });
    return std::move(result_);
  }

 private:
  void compare_row(const DailyBill& daily, const BillRow& row) {
    const std::string& number = row.is_refund ? row.refund_no : row.transaction_id;
    const auto [entry, is_new] = (row.is_refund ? refunds_ : payments_).listed_in.emplace(number, &daily);
    std::optional<Difference> difference;
    if (is_new || number.empty()) {
      difference = row.is_refund ? compare_refund(row) : compare_payment(row);
      if (!difference) ++(row.is_refund ? result_.agreeing_refunds : result_.agreeing_payments);
    } else if (entry->second == &daily) {
      difference = {DifferenceKind::repeated_in_bill, "an earlier line has it too"};
    }
    if (!difference) return;
    add(difference->kind,
        fmt::format("{} {} of {} for {}, at {} ({} line {}): {}", row.is_refund ? "refund" : "payment",
                    number.empty() ? "with no number" : number, to_yuan(row.amount), row.merchant_order_no,
                    china_time(row.time), daily.name, row.line, difference->detail));
  }

  // Whenever it was recorded, so that a late notice is no difference.
  std::optional<Difference> compare_payment(const BillRow& row) {
    const std::string order_no = row.merchant_order_no.substr(0, kOrderNoSize);
    const auto payment = reader_.find<Payment>(payment_key_for(row.transaction_id, channel_));
    if (!payment) {
      const auto order = read_visible_order(reader_, order_no, "");
      return Difference{
          DifferenceKind::missing_in_shop,
          order ? fmt::format("order {} is {}", order_no, name_of(order->status)) : "the shop has no such order"};
    }
    if (payment->amount != row.amount) return other_amount(payment->amount);
    if (payment->order_no.substr(0, kOrderNoSize) == order_no) return std::nullopt;
    return Difference{DifferenceKind::order_differs, "the shop has it for order " + payment->order_no};
  }

  std::optional<Difference> compare_refund(const BillRow& row) {
    const auto refund = reader_.find<Refund>(id_in_public_number(row.refund_no).value_or(0));
    if (!refund || refund->refund_no != row.refund_no || refund->channel != channel_) {
      return Difference{DifferenceKind::missing_in_shop, "the shop did not ask for it"};
    }
    if (refund->amount != row.amount) return other_amount(refund->amount);
    // A bill is not brought up to date, so one that it shows as processing may have ended either way.
    const bool was_paid_out = row.outcome == BillRow::Outcome::succeeded;
    if (row.outcome == BillRow::Outcome::processing ||
        refund->status == (was_paid_out ? RefundStatus::succeeded : RefundStatus::failed)) {
      return std::nullopt;
    }
    return Difference{DifferenceKind::state_differs,
                      fmt::format("it {}, but the shop has it as {}", was_paid_out ? "was paid out" : "failed",
                                  name_of(refund->status))};
  }

  static Difference other_amount(Money ours) {
    return {DifferenceKind::amount_differs, "the shop has " + to_yuan(ours)};
  }

  // The channel's rows that may belong to one of the days.
  template <class Row, class Take>
  void each_recorded(const Side& side, Take take) {
    if (side.days.empty()) return;
    const auto id_at = [](Instant time) { return first_id_at(std::clamp(time, time_of(0), now() + kDay)); };
    reader_.each<Row>("id >= ? AND id < ? AND channel = ? ORDER BY id",
                      {id_at(*side.days.begin() - kRefundDelay - kClockSkew),
                       id_at(*side.days.rbegin() + kDay + kNoticeDelay), channel_},
                      take);
  }

  // It reached the channel between those two times. It is missing only if every day that they touch has been seen.
  void report_unlisted(const Side& side, Instant earliest, Instant latest, const std::string& what) {
    bool touches_a_bill = false;
    std::string other_days;
    for (Instant day = channels::bill_day_of(earliest - kClockSkew); day <= latest + kClockSkew; day += kDay) {
      if (side.days.contains(day)) {
        touches_a_bill = true;
      } else {
        other_days.append(other_days.empty() ? "" : " or ").append(channels::format_bill_day(day));
      }
    }
    if (!touches_a_bill) return;
    if (other_days.empty()) return add(DifferenceKind::missing_in_bill, what);
    add(DifferenceKind::near_midnight, fmt::format("{}: it may be in the bill of {}", what, other_days));
  }

  void add(DifferenceKind kind, std::string detail) { result_.differences.push_back({kind, std::move(detail)}); }

  store::Reader& reader_;
  std::string_view channel_;
  Side payments_;
  Side refunds_;
  Reconciliation result_;
};

}  // namespace

Reconciliation reconcile(store::Reader& reader, std::string_view channel, std::span<const DailyBill> bills) {
  Reconciler reconciler(reader, channel);
  for (const DailyBill& bill : bills) reconciler.compare(bill);
  return reconciler.finish();
}

}  // namespace orderonce::shop
