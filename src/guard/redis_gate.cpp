#include "guard/redis_gate.hpp"

#include <fmt/core.h>

#include "core/crypto.hpp"
#include "core/encoding.hpp"
#include "core/text.hpp"

namespace orderonce::guard {
namespace {

// The longest that a claim or lock delays anyone. The database decides after that.
constexpr Millis kLease = 1s;
constexpr Millis kFirstPause = 2ms;
constexpr Millis kLongestPause = 50ms;
// A larger answer is read from the database, so that it neither fills Redis nor holds up other steps.
constexpr std::size_t kMaxKeptBody = 16 << 10;

std::string owner_text(std::uint64_t owner) { return 'o' + std::to_string(owner); }

std::string encode(const Answer& answer) {
  return fmt::format("a {} {} {} {} {} {}", answer.reply.status, answer.first.time.time_since_epoch().count(),
                     static_cast<std::int64_t>(answer.first.request_id), to_base64(answer.content),
                     answer.reply.order_no, answer.reply.body);
}

std::shared_ptr<const Answer> decode(std::string_view text) {
  if (take_until(text, ' ') != "a") return nullptr;
  const auto status = parse_integer(take_until(text, ' '));
  const auto time = parse_integer(take_until(text, ' '));
  const auto request_id = parse_integer(take_until(text, ' '));
  const auto content = from_base64(take_until(text, ' '));
  const std::string_view order_no = take_until(text, ' ');
  if (!status || !time || !request_id || !content) return nullptr;
  return std::make_shared<Answer>(
      Answer{.content = *content,
             .reply = {static_cast<int>(*status), std::string(text), std::string(order_no)},
             .first = {.time = Instant(Millis(*time)), .request_id = static_cast<std::uint64_t>(*request_id)}});
}

class RedisGate final : public Gate {
 public:
  explicit RedisGate(Redis& redis) : redis_(redis) {}

  Task<Verdict> admit(const Ticket& ticket) override {
    if (ticket.rate.per_second == 0 && ticket.key.empty()) co_return {};
    const std::uint64_t owner = random_number();
    const Tick give_up_at = tick() + kLease;
    bool met_lock = false;
    for (Millis pause = kFirstPause;; pause = std::min(pause * 2, kLongestPause)) {
      // Only the first try counts against the rate.
      const auto result = co_await redis_.run(admission(ticket, owner, pause == kFirstPause));
      if (!result) co_return co_await fallback_->admit(ticket);
      if (*result == "throttled") co_return {.kind = Verdict::Kind::throttled};
      if (auto answer = decode(*result)) co_return {.kind = Verdict::Kind::answered, .answer = std::move(answer)};
      if (ticket.key.empty()) co_return {};
      met_lock = met_lock || *result == "locked";
      if (*result == "go" || tick() + pause > give_up_at) {
        co_return {.claim = Claim(*this, ticket, owner), .met_lock = met_lock};
      }
      co_await sleep_for(pause);
    }
  }

  Task<std::vector<std::int64_t>> count(const std::vector<Tally>& tallies, Millis window) override {
    // Counted here too, so that this node's share is not lost with Redis.
    std::vector<std::int64_t> totals = co_await fallback_->count(tallies, window);
    std::vector<Task<>> steps;
    steps.reserve(tallies.size());
    for (std::size_t i = 0; i < tallies.size(); ++i) steps.push_back(count_shared(tallies[i], window, totals[i]));
    co_await run_together(std::move(steps));
    co_return totals;
  }

 private:
  Redis::Step admission(const Ticket& ticket, std::uint64_t owner, bool counts_rate) const {
    constexpr std::int64_t kMicrosPerSecond = 1'000'000;
    const bool is_paced = counts_rate && ticket.rate.per_second != 0;
    return {"admit",
            {redis_.key('r', is_paced ? ticket.rate.subject : ""), redis_.key('k', ticket.key),
             redis_.key('l', ticket.purchase)},
            {owner_text(owner), std::to_string(is_paced ? kMicrosPerSecond / ticket.rate.per_second : 0),
             std::to_string(kLease.count())}};
  }

  Task<> count_shared(const Tally& tally, Millis window, std::int64_t& total) {
    const auto shared = co_await redis_.run(
        {"count", {redis_.key('n', tally.name)}, {"", std::to_string(tally.count), std::to_string(window.count())}});
    if (shared) total = parse_integer(*shared).value_or(total);
  }

  // The reply does not wait for this.
  void finish(const Ticket& ticket, std::uint64_t owner, std::shared_ptr<const Answer> answer, Millis keep) override {
    const bool is_kept = answer && answer->reply.body.size() <= kMaxKeptBody && keep > 0ms;
    finishing_.start(send({"finish",
                           {"", redis_.key('k', ticket.key), redis_.key('l', ticket.purchase)},
                           {owner_text(owner), is_kept ? encode(*answer) : "", std::to_string(keep.count())}}));
  }

  Task<> send(Redis::Step step) { co_await redis_.run(std::move(step)); }

  Redis& redis_;
  std::unique_ptr<Gate> fallback_ = make_memory_gate();
  TaskGroup finishing_;
};

}  // namespace

std::unique_ptr<Gate> make_redis_gate(Redis& redis) { return std::make_unique<RedisGate>(redis); }

}  // namespace orderonce::guard
