#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "channels/provider.hpp"
#include "core/loop.hpp"
#include "shop/payments/attempts.hpp"
#include "shop/payments/routes.hpp"

namespace orderonce::shop {
namespace {

// Each is followed up with calls to its channel, so one order cannot have them without end.
constexpr std::int64_t kMaxAttempts = 20;
// The channels refuse a deadline that is under a minute away, and their codes last two hours.
constexpr Millis kShortestLife = 2min;
// Less than the above, so that a create which is repeated at once keeps its number.
constexpr Millis kShortestLifeToSend = 90s;
constexpr Millis kLongestLife = 110min;
// Beyond the call's own timeout: for the commits on either side of it.
constexpr Millis kLeaseMargin = 1s;
constexpr Millis kLongestWait = 10s;
constexpr Millis kWaitPause = 50ms;

// WeChat Pay takes 127 bytes, and no character of four bytes, such as an emoji.
std::string subject_from(std::string_view name) {
  constexpr std::size_t kMaxSize = 127;
  std::string subject;
  while (!name.empty()) {
    const auto size = static_cast<std::size_t>(std::max(1, std::countl_one(static_cast<unsigned char>(name.front()))));
    if (subject.size() + size > kMaxSize) break;
    if (size < 4) subject += name.substr(0, size);
    name.remove_prefix(std::min(size, name.size()));
  }
  return subject;
}

void write_attempt(json::Writer& out, const Attempt& attempt) {
  out.field("attempt_no", attempt.attempt_no)
      .field("channel", attempt.channel)
      .field_or_null("method", attempt.method.name)
      .field("state", attempt.state)
      .field("expires_at", attempt.expires_at);
}

// Three steps: a transaction opens the attempt and leases its creation, the channel is called, and a transaction
// stores the answer. Whoever comes meanwhile waits for that answer.
class StartPayment final : public guard::Write {
 public:
  StartPayment(const Shop& shop, const http::Call& call, std::string channel, channels::Method method)
      : shop_(shop), call_(call), channel_(std::move(channel)), method_(std::move(method)) {
    if (const auto found = shop.providers.find(channel_); found != shop.providers.end())
      provider_ = found->second.get();
  }

  bool needs_preparing() const override { return provider_ != nullptr; }

  Task<Result<void>> prepare() override {
    const auto named =
        co_await shop_.store.read([&](store::Reader& reader) { return read_subject(reader); }, Priority::request);
    if (!named) co_return named;
    for (const Tick deadline = tick() + kLongestWait; tick() < deadline; co_await sleep_for(kWaitPause)) {
      const auto turn =
          co_await shop_.store.write([&](store::Batch& batch) { return take_turn(batch); }, Priority::request);
      if (!turn) co_return fail(turn);
      if (*turn == Turn::ready) co_return {};
      if (*turn == Turn::ours) co_return co_await create();
    }
    co_return fail(Code::in_progress, "an earlier request is still waiting for the payment channel");
  }

  void prefetch(store::Batch& batch) override {
    if (const auto* order = batch.peek<Order>(order_id_in(order_no()))) want_attempts(batch, *order);
  }

  Result<guard::Reply> decide(store::Batch& batch, const guard::Identity& /*identity*/) override {
    const auto order = payable_order(batch);
    if (!order) return fail(order);
    const auto attempt = provider_ != nullptr ? prepared_attempt(batch) : open_attempt(batch, **order);
    if (!attempt) return fail(attempt);
    json::Writer out = json::object();
    write_attempt(out, **attempt);
    out.field("order_no", order_no()).field("amount", (*order)->amount).field("currency", (*order)->currency);
    out.name("pay").raw((*attempt)->how_to_pay);
    return guard::Reply{201, out.end_object().take(), order_no()};
  }

 private:
  enum class Turn : std::uint8_t { ready, ours, anothers };

  const std::string& order_no() const { return call_.path_values[0]; }

  // Outside the transaction, where it would lock a product that others are buying.
  Result<void> read_subject(store::Reader& reader) {
    const auto order = read_visible_order(reader, order_no(), call_.caller.user_id);
    if (!order) return fail(order);
    subject_ = subject_from(reader.find<Product>(order->items.front().sku).value_or(Product{}).name);
    if (subject_.empty()) subject_ = order_no();
    return {};
  }

  Result<const Order*> payable_order(store::Batch& batch) const {
    auto order = visible_order(batch.find<Order>(order_id_in(order_no())), order_no(), call_.caller.user_id);
    if (!order || (*order)->is_payable(batch.now())) return order;
    const Status status = (*order)->status == Status::pending ? Status::expired : (*order)->status;
    return fail(Code::wrong_state, fmt::format("the order is {}; only a pending one can be paid", name_of(status)));
  }

  Millis lease() const { return provider_->timeout() + kLeaseMargin; }

  // Only for an attempt that has no way to pay yet, and so has a provider.
  bool is_being_created(store::Batch& batch, const Attempt& attempt) const {
    return !is_lease_over(attempt.creating_until, batch.database_time(), lease());
  }

  bool can_be_reused(store::Batch& batch, const Attempt& attempt) const {
    // A repeated create must be the same as the first, so it cannot be given a later deadline.
    const bool needs_creating = attempt.how_to_pay.empty() && !is_being_created(batch, attempt);
    return batch.now() + (needs_creating ? kShortestLifeToSend : Millis::zero()) < attempt.expires_at;
  }

  Result<const Attempt*> open_attempt(store::Batch& batch, const Order& order) const {
    const auto attempts = attempts_of(batch, order);
    const auto same = std::ranges::find_if(attempts, [&](const Attempt* attempt) {
      return attempt->state == AttemptState::open && attempt->channel == channel_ && attempt->method == method_;
    });
    const Instant time = batch.now();
    if (same != attempts.end() && can_be_reused(batch, **same)) return *same;
    if (order.attempts >= kMaxAttempts) {
      return fail(Code::wrong_state, fmt::format("the order has had {} payment attempts; order anew", kMaxAttempts));
    }
    if (same != attempts.end()) withdraw_attempt(batch, **same);

    Attempt attempt{.attempt_no = channels::attempt_no_for(order.order_no, ++batch.edit(order).attempts),
                    .order_id = order.id,
                    .channel = channel_,
                    .method = method_,
                    .subject = subject_,
                    .expires_at = order.pay_by,
                    .state_since = time};
    if (provider_ == nullptr) {
      attempt.how_to_pay = "{}";
    } else {
      attempt.expires_at = std::clamp(order.pay_by, time + kShortestLife, time + kLongestLife);
      attempt.due_at = time + shop_.settings.query_after;
    }
    return &batch.insert(std::move(attempt));
  }

  Result<Turn> take_turn(store::Batch& batch) {
    const auto order = payable_order(batch);
    const auto found = order ? open_attempt(batch, **order) : fail(order);
    if (!found) return fail(found);
    const Attempt& attempt = **found;
    charge_ = {attempt.attempt_no, attempt.method, attempt.subject, (*order)->amount, attempt.expires_at};
    if (!attempt.how_to_pay.empty()) return Turn::ready;
    if (attempt.creator != id_ && is_being_created(batch, attempt)) return Turn::anothers;
    Attempt& leased = batch.edit(attempt);
    leased.creator = id_;
    leased.creating_until = batch.database_time() + lease();
    return Turn::ours;
  }

  Task<Result<void>> create() {
    const auto answer = co_await provider_->create(charge_);
    co_return co_await shop_.store.write([&](store::Batch& batch) -> Result<void> {
      const auto& attempt = batch.get<Attempt>(charge_.attempt_no);
      if (attempt.creator != id_ || attempt.state != AttemptState::open) return {};
      Attempt& changed = batch.edit(attempt);
      changed.creating_until = {};
      // A refusal may mean that it is paid or closed there, which a query will show.
      if (!answer && answer.error().code == Code::channel_refused) changed.due_at = batch.now();
      if (!answer) return fail(answer);
      changed.how_to_pay = *answer;
      return {};
    });
  }

  Result<const Attempt*> prepared_attempt(store::Batch& batch) const {
    const auto& attempt = batch.get<Attempt>(charge_.attempt_no);
    if (attempt.how_to_pay.empty()) return fail(Code::in_progress, "the attempt changed meanwhile; ask again");
    return &attempt;
  }

  const Shop& shop_;
  const http::Call& call_;
  std::string channel_;
  channels::Method method_;
  channels::Provider* provider_ = nullptr;
  Id id_ = new_id();
  std::string subject_;
  channels::Charge charge_;
};

}  // namespace

guard::ParsedWrite start_payment(const Shop& shop, http::Call& call, Fields& body) {
  const auto found = shop.settings.channels.find(body.text("channel"));
  if (found != shop.settings.channels.end()) {
    return std::make_unique<StartPayment>(shop, call, found->first, found->second->read_method(body));
  }
  std::string known;
  for (const auto& [name, channel] : shop.settings.channels) known.append(known.empty() ? "" : ", ").append(name);
  return fail(Code::invalid_request, "channel must be one that is set up: " + (known.empty() ? "none is" : known));
}

Result<http::Response> list_attempts(store::Reader& reader, const http::Call& call) {
  const auto order = read_visible_order(reader, call.path_values[0], call.caller.user_id);
  if (!order) return fail(order);
  std::vector<Attempt> attempts;
  for (const store::Key& key : attempt_keys(*order)) {
    if (auto attempt = reader.find<Attempt>(key)) attempts.push_back(std::move(*attempt));
  }
  return http::json_response(200, json::object().objects("data", attempts, write_attempt).end_object().take());
}

}  // namespace orderonce::shop
