#include "shop/payments/attempts.hpp"

#include "channels/provider.hpp"

namespace orderonce::shop {

void Attempt::columns(store::Columns& column) {
  column.fixed("attempt_no", attempt_no)
      .fixed("order_id", order_id)
      .fixed("channel", channel)
      .fixed("method", method.name)
      .fixed("payer", method.payer)
      .fixed("subject", subject)
      .fixed("expires_at", expires_at)
      .changing("state", state)
      .changing("state_since", state_since)
      .changing("how_to_pay", how_to_pay)
      .changing("creator", creator)
      .changing("creating_until", creating_until)
      .changing("due_at", due_at);
}

std::vector<store::Key> attempt_keys(const Order& order) {
  std::vector<store::Key> keys;
  for (std::int64_t n = 1; n <= order.attempts; ++n) keys.emplace_back(channels::attempt_no_for(order.order_no, n));
  return keys;
}

void want_attempts(store::Batch& batch, const Order& order) {
  for (const store::Key& key : attempt_keys(order)) batch.want<Attempt>(key);
}

std::vector<const Attempt*> attempts_of(store::Batch& batch, const Order& order) {
  want_attempts(batch, order);
  std::vector<const Attempt*> attempts;
  for (const store::Key& key : attempt_keys(order)) attempts.push_back(&batch.get<Attempt>(key));
  return attempts;
}

void end_attempt(store::Batch& batch, const Attempt& attempt, AttemptState state) {
  Attempt& changed = batch.edit(attempt);
  changed.state = state;
  changed.state_since = batch.now();
  changed.how_to_pay.clear();
  changed.due_at.reset();
}

void withdraw_attempt(store::Batch& batch, const Attempt& attempt) {
  const bool has_provider = attempt.due_at.has_value();
  end_attempt(batch, attempt, has_provider ? AttemptState::closing : AttemptState::closed);
  if (has_provider) batch.edit(attempt).due_at = batch.now();
}

void mark_attempt_paid(store::Batch& batch, const Order& order, std::string_view channel, std::string_view attempt_no) {
  for (const Attempt* attempt : attempts_of(batch, order)) {
    const bool is_named = attempt_no.empty() ? attempt->state == AttemptState::open : attempt->attempt_no == attempt_no;
    if (is_named && attempt->channel == channel) end_attempt(batch, *attempt, AttemptState::paid);
  }
}

void close_attempts(store::Batch& batch, const Order& order) {
  for (const Attempt* attempt : attempts_of(batch, order)) {
    if (attempt->state == AttemptState::open) withdraw_attempt(batch, *attempt);
  }
}

}  // namespace orderonce::shop
