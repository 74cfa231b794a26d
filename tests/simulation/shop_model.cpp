#include "shop_model.hpp"

#include <algorithm>
#include <ranges>

#include "core/text.hpp"

namespace orderonce::sim {
namespace {

// Triggers note each change in a table of the simulation's own, where it is rolled back with its transaction.
enum class Change : std::uint8_t { order, payment, refund, delivery };
enum Column : std::uint8_t {
  kChange,
  kName,
  kStatus,
  kDetail,
  kAmount,
  kProvider,
  kRefunded,
  kRefunding,
  kIsPaid,
  kIsCompleted,
  kHasFailed,
  kCreatedAt,
};

void watch(store::Connection& connection) {
  connection.execute(
      "CREATE TEMP TABLE changes (change, name, status, detail, amount, provider, refunded, refunding, is_paid, "
      "is_completed, has_failed, created_at)",
      {});
  auto note = [&, number = 0](std::string_view when, std::string_view insertion) mutable {
    connection.execute(fmt::format("CREATE TEMP TRIGGER note_{} AFTER {} BEGIN INSERT INTO changes {}; END", ++number,
                                   when, insertion),
                       {});
  };
  for (const std::string_view when : {"INSERT ON orders", "UPDATE ON orders"}) {
    note(when,
         "VALUES (0, new.order_no, new.status, new.metadata, new.amount, new.provider_id, new.refunded, new.refunding, "
         "new.paid_at NOT NULL, new.completed_at NOT NULL, new.failure NOT NULL, new.created_at)");
  }
  const std::string some = "(change, name, status, detail, amount) VALUES ";
  note("INSERT ON payments", some + "(1, new.transaction_id, new.result, new.payment_key, new.amount)");
  note("INSERT ON refunds", some +
                                "(2, new.refund_no, (SELECT order_no FROM orders WHERE id = new.order_id AND NOT "
                                "new.surplus), new.payment_key, new.amount)");
  note("INSERT ON deliveries", "(change, name) SELECT 3, order_no FROM orders WHERE id = new.order_id");
}

std::string key_of(const Wish& wish) { return wish.buyer + ' ' + wish.key; }

bool may_follow(std::string_view before, std::string_view after) {
  if (before == after || before == "pending") return true;
  if (before == "cancelled" || before == "refunded" || after == "pending" || after == "cancelled" || after == "expired")
    return false;
  return before == "expired" || before == "paid" || after == "refunded" ||
         (before == "accepted" && after == "completed");
}

}  // namespace

std::int64_t Wish::amount() const {
  std::int64_t total = 0;
  for (const Line& line : lines) total += line.ware->price * line.quantity;
  return total - (voucher == nullptr ? 0 : total * voucher->percent_off / 100);
}

std::int64_t Wish::units() const {
  std::int64_t total = 0;
  for (const Line& line : lines) total += line.quantity;
  return total;
}

std::string Wish::purchase() const {
  std::string text = buyer + ' ' + provider;
  for (const Line& line : lines) text += ' ' + line.ware->sku;
  return text;
}

struct ShopModel::Commit {
  struct Payment {
    std::string name;
    std::string result;
    std::string key;
  };

  std::vector<Sale*> changed;
  std::vector<const Sale*> made;
  std::vector<Payment> payments;
  std::set<std::string> refunded_payments;
};

ShopModel::ShopModel(World& world, const Plan& plan, DatabaseServer& database)
    : world_(world), skew_(plan.skew), database_(database) {
  watch(database_.direct());
  database_.on_commit = [this] { judge_commit(); };
}

Sale* ShopModel::find_sale(const std::string& order_no) {
  const auto found = by_number_.find(order_no);
  return found == by_number_.end() ? nullptr : found->second;
}

const Sale* ShopModel::sale_under_key(const Wish& wish) const {
  const auto found = by_key_.find(key_of(wish));
  return found == by_key_.end() ? nullptr : found->second;
}

bool ShopModel::may_block(const Sale& sale, const Moment& moment) const {
  const Millis age = moment.time - skew_ - sale.created_at;
  const bool was_pending = sale.state.status == "pending" || sale.left_pending_at_step >= moment.step;
  return was_pending ? age < kPayWithin : age < kRepeatWindow && !sale.state.is_closed_unpaid();
}

// The order of the changes within one commit is not known, so they are judged by the states before and after it.
void ShopModel::judge_commit() {
  Commit commit;
  database_.direct().query("SELECT * FROM changes", {}, [&](store::Cells row) {
    const std::string name(row[kName].bytes);
    const std::string status(row[kStatus].bytes);
    switch (static_cast<Change>(row[kChange].number)) {
      case Change::order: note_order(commit, row); break;
      case Change::payment:
        commit.payments.push_back(
            {Transfer::name_for(name, row[kAmount].number), status, std::string(row[kDetail].bytes)});
        break;
      case Change::refund:
        commit.refunded_payments.emplace(row[kDetail].bytes);
        if (Sale* sale = find_sale(status)) sale->refunds.insert(name);
        await_event(name, "refund.requested");
        break;
      case Change::delivery: ++by_number_.at(name)->deliveries; break;
    }
  });
  database_.direct().execute("DELETE FROM changes", {});

  for (const auto& [name, result, key] : commit.payments) judge_payment(commit, name, result, key);
  for (Sale* sale : commit.changed) judge_step(*sale);
  for (const Sale* sale : commit.changed) judge_holdings(*sale->wish);
  for (const Sale* sale : commit.made) judge_repeat(*sale);
  for (Sale* sale : commit.changed) sale->before = sale->state;
}

void ShopModel::note_order(Commit& commit, store::Cells row) {
  Sale* sale = find_sale(std::string(row[kName].bytes));
  if (sale == nullptr) commit.made.push_back(sale = &note_new_order(row));
  if (!std::ranges::contains(commit.changed, sale)) commit.changed.push_back(sale);
  sale->state = {.status = std::string(row[kStatus].bytes),
                 .provider = std::string(row[kProvider].bytes),
                 .refunded = row[kRefunded].number,
                 .refunding = row[kRefunding].number,
                 .is_paid = row[kIsPaid].number != 0,
                 .is_completed = row[kIsCompleted].number != 0,
                 .has_failed = row[kHasFailed].number != 0};
}

Sale& ShopModel::note_new_order(store::Cells row) {
  const Wish& wish = wishes.at(number_of(json::parse(row[kDetail].bytes).value(), "wish"));
  Sale& sale = sales.emplace_back(
      Sale{std::string(row[kName].bytes), &wish, Instant(Millis(row[kCreatedAt].number)), world_.step()});
  by_number_.emplace(sale.order_no, &sale);
  const bool is_first = by_key_.emplace(key_of(wish), &sale).second;
  report_.expect(is_first, Promise::one_order_for_a_key, "order {} is a second one for {}", sale.order_no,
                 key_of(wish));
  report_.count("total", is_first ? "orders" : "orders doubled");
  report_.expect(wish.tries_not_refused > 0 && !wish.expects_wrong_amount, Promise::refusal_changes_nothing,
                 "order {} comes from a request that was refused, or had to be", sale.order_no);
  report_.expect(row[kAmount].number == wish.amount(), Promise::sound, "order {} has the wrong amount", sale.order_no);
  return sale;
}

void ShopModel::judge_step(Sale& sale) {
  const Sale::State& state = sale.state;
  const std::string& number = sale.order_no;
  const Wish& wish = *sale.wish;
  if (state.status != sale.before.status) report_.count("stored order", state.status);
  if (sale.before.status == "expired" && state.is_paid) report_.count("stored order", "paid after it expired");
  if (state.status != "pending" && sale.left_pending_at_step == 0) sale.left_pending_at_step = world_.step();
  sale.was_ever_called_off |= state.has_failed || !sale.refunds.empty();
  if (state.holds_stock() != sale.before.holds_stock()) move_holdings(sale, state.holds_stock() ? 1 : -1);

  const bool is_in_turn = sale.before.status.empty() || may_follow(sale.before.status, state.status);
  const bool has_cause = (state.status != "cancelled" || sale.was_asked_to_cancel) &&
                         (state.status != "expired" || world_.true_time() + skew_ >= sale.created_at + kPayWithin);
  report_.expect(is_in_turn && has_cause, Promise::sound, "order {} went from {} to {}", number, sale.before.status,
                 state.status);
  report_.expect(sale.payments == (state.is_paid && wish.amount() > 0 ? 1 : 0), Promise::payment_recorded_once,
                 "order {} is {} with {} payments", number, state.status, sale.payments);
  report_.expect(sale.deliveries == (state.is_paid && wish.kind() == "keys" ? wish.units() : 0),
                 Promise::payment_recorded_once, "order {} is {} with {} card keys", number, state.status,
                 sale.deliveries);
  report_.expect(state.refunded + state.refunding <= wish.amount() &&
                     sale.refunds.size() <= sale.refunds_asked + (state.has_failed ? 1 : 0),
                 Promise::payment_recorded_once, "order {} is refunded too much, or too often", number);

  await_event(number, "order.created");
  if (state.status != "pending") await_event(number, "order." + state.status);
  if (state.is_paid) await_event(number, "order.paid");
  if (state.is_completed) await_event(number, "order.completed");
  if (state.has_failed) await_event(number, "order.failed");
}

void ShopModel::move_holdings(const Sale& sale, std::int64_t sign) {
  const Wish& wish = *sale.wish;
  for (const Line& line : wish.lines) line.ware->held += sign * line.quantity;
  if (wish.voucher == nullptr) return;
  wish.voucher->uses += sign;
  wish.voucher->uses_by_buyer[wish.buyer] += sign;
}

void ShopModel::judge_holdings(const Wish& wish) {
  for (const auto& [ware, quantity] : wish.lines) {
    report_.expect(!ware->is_limited || ware->held <= ware->supplied, Promise::never_oversold,
                   "orders hold {} of {}, of which there are {}", ware->held, ware->sku, ware->supplied);
  }
  if (Voucher* voucher = wish.voucher) {
    report_.expect(voucher->uses <= voucher->max_uses && voucher->uses_by_buyer[wish.buyer] <= voucher->per_user,
                   Promise::never_oversold, "coupon {} is used too often", voucher->code);
  }
}

void ShopModel::judge_repeat(const Sale& sale) {
  const auto surely_blocks = [&](const Sale& earlier, const Sale::State& state) {
    const Millis age = world_.true_time() + skew_ - earlier.created_at;
    if (earlier.was_ever_called_off || state.is_closed_unpaid()) return false;
    return age < (state.is_paid ? kRepeatWindow : kPayWithin);
  };
  std::vector<const Sale*>& same = by_purchase_[sale.wish->purchase()];
  for (const Sale* earlier : std::views::reverse(same)) {
    if (earlier->order_no == sale.wish->repeat_of) {
      report_.count("stored order", "a confirmed repeat");
      break;
    }
    if (!surely_blocks(*earlier, earlier->before) || !surely_blocks(*earlier, earlier->state)) continue;
    report_.expect(false, Promise::one_order_for_a_purchase, "order {} repeats {}", sale.order_no, earlier->order_no);
    report_.count("total", "orders doubled");
    break;
  }
  same.push_back(&sale);
}

void ShopModel::judge_payment(const Commit& commit, const std::string& name, const std::string& result,
                              const std::string& key) {
  const auto expect = [&](bool holds, std::string_view fault) {
    return report_.expect(holds, Promise::payment_recorded_once, "transaction {}, stored as {}, {}", name, result,
                          fault);
  };
  const auto found = transfers.find(name);
  if (!expect(found != transfers.end(), "had no valid signature")) return;
  Transfer& transfer = found->second;
  if (!expect(transfer.result.empty(), "was recorded before")) return;
  transfer.result = result;
  transfer.recorded_at_step = world_.step();
  report_.count("total", "payments");
  if (!expect((result == "mismatch") == transfer.must_mismatch, "has the wrong result") || result == "mismatch") return;

  Sale& sale = *by_number_.at(transfer.order_no);
  if (result == "applied") {
    expect(++sale.payments == 1 && sale.state.is_paid, "did not pay its order, or paid it again");
    return;
  }
  expect(commit.refunded_payments.contains(key), "has no refund");
  const bool needs_nothing_scarce =
      sale.wish->voucher == nullptr && std::ranges::none_of(sale.wish->lines, &Ware::is_limited, &Line::ware);
  const bool is_within_grace = world_.true_time() + skew_ < sale.created_at + kPayWithin + kLateGrace;
  const bool was_payable = sale.state.status == "expired" && is_within_grace && needs_nothing_scarce;
  expect(sale.state.status != "pending" && !was_payable, "could have paid its order");
}

void ShopModel::await_event(const std::string& subject, std::string_view type) {
  if (event_ids_.try_emplace(fmt::format("{} of {}", type, subject)).second) ++events_awaited_;
}

bool ShopModel::take_event(const std::string& id, const std::string& body, const json::Value& event) {
  const std::size_t hash = std::hash<std::string>()(body);
  const auto [known, is_new] = event_bodies_.try_emplace(id, hash);
  report_.expect(known->second == hash, Promise::events_delivered, "event {} came with two bodies", id);
  report_.witness("event", is_new ? "taken" : "taken again", body);

  const std::string& type = text_of(event, "type");
  const bool is_of_order = type.starts_with("order.");
  if (!is_of_order && type != "refund.requested") return is_new;
  const std::string& subject = text_of(*event.find("data"), is_of_order ? "order_no" : "refund_no");
  // An order can pass through these two within one commit, unseen.
  if (const Sale* sale = find_sale(subject);
      sale != nullptr && sale->state.is_paid && (type == "order.expired" || type == "order.accepted")) {
    await_event(subject, type);
  }
  const auto awaited = event_ids_.find(fmt::format("{} of {}", type, subject));
  if (!report_.expect(awaited != event_ids_.end(), Promise::events_delivered, "no change caused {}", body))
    return false;
  if (awaited->second.empty()) {
    awaited->second = id;
    --events_awaited_;
  }
  // An operator's retry requests a refund anew.
  report_.expect(awaited->second == id || !is_of_order, Promise::events_delivered, "{} has two ids", awaited->first);
  return is_new;
}

std::string ShopModel::unfinished_work() const {
  const auto pending = std::ranges::find_if(sales, [](const Sale& sale) { return sale.state.status == "pending"; });
  if (pending != sales.end()) return fmt::format("order {} has not expired", pending->order_no);
  if (events_awaited_ == 0) return "";
  const auto missing = std::ranges::find_if(event_ids_, [](const auto& event) { return event.second.empty(); });
  return fmt::format("{} events have not come, such as {}", events_awaited_, missing->first);
}

}  // namespace orderonce::sim
