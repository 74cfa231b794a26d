#include <algorithm>
#include <set>

#include "channels/provider.hpp"
#include "shop/payments/attempts.hpp"
#include "shop/payments/notices.hpp"
#include "shop/payments/refunds.hpp"
#include "shop/payments/routes.hpp"

// The calls that nobody waits for. Each is made outside any transaction, under a number that is already stored, and a
// row stays due until its outcome is committed. So a crash at any point only repeats a call that may be repeated.
namespace orderonce::shop {
namespace {

using channels::RefundNotice;
using channels::RefundState;
using channels::Trade;

constexpr std::int64_t kCallsAtOnce = 16;
constexpr std::int64_t kOverdueAtOnce = 100;
constexpr Millis kJobPause = 250ms;
// The channel's clock decides when an attempt has expired, and may be behind ours.
constexpr Millis kClockMargin = 5min;

// One channel's share of the work, so that a channel which is down holds up no other.
class FollowUp {
 public:
  FollowUp(const Shop& shop, std::string_view channel, channels::Provider& provider)
      : shop_(shop), channel_(channel), provider_(provider) {}

  Task<Result<bool>> attempts() const {
    const auto due = co_await read_due<Attempt>();
    if (!due) co_return fail(due);
    std::vector<Task<Result<void>>> calls;
    for (const Attempt& attempt : *due) calls.push_back(follow(attempt));
    co_return co_await finish(std::move(calls));
  }

  Task<Result<bool>> refunds() const {
    const auto due = co_await read_due<Refund>();
    if (!due) co_return fail(due);
    std::vector<Task<Result<void>>> calls;
    std::set<std::string_view> payments;  // the channels take one refund of a payment at a time
    for (const Refund& refund : *due) {
      if (payments.insert(refund.payment_key).second) calls.push_back(follow(refund));
    }
    co_return co_await finish(std::move(calls));
  }

  Task<Result<bool>> keys() const {
    // The provider has logged a failure, and tries again by itself.
    static_cast<void>(co_await provider_.refresh_keys());
    co_return false;
  }

 private:
  template <class Row>
  Task<Result<std::vector<Row>>> read_due() const {
    return shop_.store.read([this](store::Reader& reader) -> Result<std::vector<Row>> {
      return reader.select<Row>("channel = ? AND due_at <= ? ORDER BY due_at LIMIT ?", {channel_, now(), kCallsAtOnce});
    });
  }

  // Runs them side by side. True if more may be waiting.
  static Task<Result<bool>> finish(std::vector<Task<Result<void>>> calls) {
    Result<bool> more = std::ssize(calls) == kCallsAtOnce;
    const auto run = [&](Task<Result<void>>& call) -> Task<> {
      if (const auto done = co_await call; !done) more = fail(done);
    };
    std::vector<Task<>> running;
    running.reserve(calls.size());
    for (auto& call : calls) running.push_back(run(call));
    co_await run_together(std::move(running));
    co_return more;
  }

  // The gaps grow with the wait, so that an answer comes at most a quarter late and a long wait costs few calls.
  Instant next_call(Instant time, Instant waiting_since) const {
    constexpr int kLongestGap = 60;
    const Millis least = shop_.settings.query_after;
    return time + std::clamp<Millis>((time - waiting_since) / 4, least, least * kLongestGap);
  }

  // How it has ended, if it has.
  Task<std::optional<AttemptState>> ask_about(const Attempt& attempt) const {
    const bool is_unwanted = attempt.state == AttemptState::closing || attempt.expires_at <= now();
    if (is_unwanted) {
      if (co_await provider_.close(attempt.attempt_no)) co_return AttemptState::closed;
    }
    // Whatever a failed close said, it may have been paid.
    const auto trade = co_await provider_.query(attempt.attempt_no);
    if (!trade) co_return std::nullopt;
    if (trade->state == Trade::State::paid) {
      if (co_await record_found_payment(shop_, channel_, trade->payment)) co_return AttemptState::paid;
    }
    const bool has_lapsed = trade->state == Trade::State::absent && attempt.expires_at + kClockMargin < now();
    if (trade->state == Trade::State::closed || has_lapsed) co_return AttemptState::closed;
    co_return std::nullopt;
  }

  Task<Result<void>> follow(const Attempt& seen) const {
    const auto ending = co_await ask_about(seen);
    co_return co_await shop_.store.write([&](store::Batch& batch) -> Result<void> {
      const auto& attempt = batch.get<Attempt>(seen.attempt_no);
      if (ending && attempt.state != AttemptState::paid) {
        end_attempt(batch, attempt, *ending);
      } else if (attempt.due_at && attempt.state == seen.state) {
        batch.edit(attempt).due_at = next_call(batch.now(), attempt.state_since);
      }
      return {};
    });
  }

  // None if the channel could not say.
  Task<std::optional<RefundNotice>> ask_about(const Refund& refund, const channels::Payout& payout) const {
    if (!refund.needs_sending()) {
      const auto found = co_await provider_.query_refund(payout);
      if (!found || *found) co_return found.value_or(std::nullopt);
    }
    if (!refund.refusal.empty()) {
      co_return RefundNotice{.refund_no = refund.refund_no, .state = RefundState::refused, .cause = refund.refusal};
    }
    const auto sent = co_await provider_.refund(payout);
    if (!sent) co_return std::nullopt;
    co_return *sent;
  }

  // When it may be sent, if another refund of its payment went out too recently.
  std::optional<Instant> held_until(store::Reader& reader, const Refund& refund) const {
    const Millis gap = provider_.refund_gap(shop_.settings.query_after);
    if (gap == Millis::zero() || !refund.needs_sending()) return std::nullopt;
    const auto recent = reader.select<Refund>(
        "order_id = ? AND payment_key = ? AND id <> ? AND sent_at > ? ORDER BY sent_at DESC LIMIT 1",
        {refund.order_id, refund.payment_key, refund.id, now() - gap});
    return recent.empty() ? std::nullopt : std::optional<Instant>(recent.front().sent_at.value_or(now()) + gap);
  }

  void record(store::Batch& batch, const Refund& seen, const std::optional<RefundNotice>& told) const {
    const auto& refund = batch.get<Refund>(seen.id);
    if (seen.needs_sending()) batch.edit(refund).sent_at = batch.now();
    // If a notice, an operator or another node has moved it meanwhile, only a success is still news.
    const bool is_current = refund.due_at == seen.due_at;
    if (is_current) {
      batch.edit(refund).due_at = next_call(batch.now(), refund.waiting_since.value_or(time_of(refund.id)));
    }
    if (!told || (!is_current && told->state != RefundState::succeeded)) return;
    // An earlier try, whose answer was lost, may have gone through, and calling that failed would let it be paid twice.
    // Alipay shows it only after some seconds, so the query is left to the next call.
    if (told->state == RefundState::refused && seen.refusal.empty()) {
      batch.edit(refund).refusal = told->cause;
    } else {
      settle_refund(batch, channel_, *told);
    }
  }

  Task<Result<void>> follow(const Refund& seen) const {
    // A read on MySQL may show a row before it is synced, and no money may leave under a number that a crash forgets.
    const auto is_durable = co_await shop_.store.write(
        [&](store::Batch& batch) -> Result<bool> { return batch.find<Refund>(seen.id) != nullptr; });
    if (!is_durable) co_return fail(is_durable);
    if (!*is_durable) co_return {};
    std::optional<Instant> held;
    const auto payout = co_await shop_.store.read([&](store::Reader& reader) -> Result<channels::Payout> {
      const auto payment = reader.find<Payment>(seen.payment_key);
      if (!payment) return fail(Code::internal, "refund " + seen.refund_no + " has no payment");
      held = held_until(reader, seen);
      return channels::Payout{seen.refund_no, payment->transaction_id, seen.amount, payment->amount};
    });
    if (!payout) co_return fail(payout);
    std::optional<RefundNotice> told;
    if (!held) told = co_await ask_about(seen, *payout);
    co_return co_await shop_.store.write([&](store::Batch& batch) -> Result<void> {
      if (!held) {
        record(batch, seen, told);
      } else if (const auto& refund = batch.get<Refund>(seen.id); refund.due_at == seen.due_at) {
        batch.edit(refund).due_at = held;
      }
      return {};
    });
  }

  const Shop& shop_;
  std::string_view channel_;
  channels::Provider& provider_;
};

Task<Result<bool>> escalate_overdue_refunds(const Shop& shop) {
  const auto overdue = co_await shop.store.read([&](store::Reader& reader) -> Result<std::vector<Refund>> {
    return reader.select<Refund>("waiting_since < ? LIMIT ?", {now() - shop.settings.refund_overdue, kOverdueAtOnce});
  });
  if (!overdue) co_return fail(overdue);
  if (overdue->empty()) co_return false;
  co_return co_await shop.store.write([&](store::Batch& batch) -> Result<bool> {
    for (const Refund& seen : *overdue) {
      const auto& refund = batch.get<Refund>(seen.id);
      if (refund.waiting_since != seen.waiting_since) continue;
      escalate_refund(batch, refund, CaseKind::refund_overdue, "has not been confirmed in time");
    }
    return std::ssize(*overdue) == kOverdueAtOnce;
  });
}

}  // namespace

void add_follow_up_jobs(const Shop& shop, store::Jobs& jobs) {
  for (const auto& [name, provider] : shop.providers) {
    const FollowUp follow_up(shop, name, *provider);
    jobs.on_one_node("follow " + name + " attempts", kJobPause, [follow_up] { return follow_up.attempts(); });
    jobs.on_one_node("follow " + name + " refunds", kJobPause, [follow_up] { return follow_up.refunds(); });
    jobs.on_every_node("refresh " + name + " keys", 1s, [follow_up] { return follow_up.keys(); });
  }
  jobs.on_one_node("escalate overdue refunds", 1s, [&] { return escalate_overdue_refunds(shop); });
}

}  // namespace orderonce::shop
