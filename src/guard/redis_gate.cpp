#include "guard/redis_gate.hpp"

#include "core/crypto.hpp"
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

// This share of a subject's burst passes before Redis hears of it, so an ordinary buyer's rate costs it nothing.
constexpr std::int64_t kUnsharedPartOfBurst = 25;

// This node's own gate comes first, so that Redis is asked only about what other nodes may know.
class RedisGate final : public Gate {
 public:
  explicit RedisGate(Redis& redis) : redis_(redis) {}

  Task<Verdict> admit(const Ticket& ticket) override {
    Verdict verdict = co_await local_->admit(ticket);
    if (verdict.kind != Verdict::Kind::proceed) co_return verdict;
    std::int64_t untold = co_await untold_requests(ticket.rate);
    if (untold == 0 && ticket.key.empty()) co_return verdict;
    const std::uint64_t owner = random_number();
    const Tick give_up_at = tick() + kLease;
    for (Millis pause = kFirstPause;; pause = std::min(pause * 2, kLongestPause)) {
      // Only the first try counts against the rate.
      const auto result = co_await redis_.run(admission(ticket, owner, std::exchange(untold, 0)));
      if (!result) co_return verdict;
      if (*result == "throttled") co_return {.kind = Verdict::Kind::throttled};
      if (auto answer = answer_from(*result)) co_return {.kind = Verdict::Kind::answered, .answer = std::move(answer)};
      if (ticket.key.empty()) co_return verdict;
      verdict.met_lock = verdict.met_lock || *result == "locked";
      if (*result == "go" || tick() + pause > give_up_at) {
        verdict.claim.pass_to(*this, ticket, owner);
        co_return verdict;
      }
      co_await sleep_for(pause);
    }
  }

  Task<std::vector<std::int64_t>> count(const std::vector<Tally>& tallies, Millis window) override {
    // Counted here too, so that this node's share is not lost with Redis.
    std::vector<std::int64_t> totals = co_await local_->count(tallies, window);
    std::vector<Task<>> steps;
    steps.reserve(tallies.size());
    for (std::size_t i = 0; i < tallies.size(); ++i) steps.push_back(count_shared(tallies[i], window, totals[i]));
    co_await run_together(std::move(steps));
    co_return totals;
  }

 private:
  // How many of the subject's requests Redis must now be told of, this one included.
  Task<std::int64_t> untold_requests(const Rate& rate) {
    if (rate.per_second == 0) co_return 0;
    const std::int64_t unshared = rate.per_second * kBurst.count() / kUnsharedPartOfBurst;
    const std::vector<Tally> one{{'\t' + rate.subject, 1}};
    const std::int64_t lately = (co_await local_->count(one, kBurst)).front();
    if (lately <= unshared) co_return 0;
    co_return lately == unshared + 1 ? lately : 1;
  }

  // Hashed, since a purchase names its buyer and may be long.
  std::string lock_for(const Ticket& ticket) const {
    constexpr std::size_t kNameSize = 16;
    return ticket.purchase.empty() ? "" : redis_.key('l', sha256(ticket.purchase).substr(0, kNameSize));
  }

  Redis::Step admission(const Ticket& ticket, std::uint64_t owner, std::int64_t requests) const {
    constexpr std::int64_t kMicrosPerSecond = 1'000'000;
    return {"admit",
            {redis_.key('r', requests > 0 ? ticket.rate.subject : ""), redis_.key('k', ticket.key), lock_for(ticket)},
            {owner_text(owner), std::to_string(requests > 0 ? requests * kMicrosPerSecond / ticket.rate.per_second : 0),
             std::to_string(kLease.count())}};
  }

  Task<> count_shared(const Tally& tally, Millis window, std::int64_t& total) {
    const auto shared = co_await redis_.run(
        {"count", {redis_.key('n', tally.name)}, {"", std::to_string(tally.count), std::to_string(window.count())}});
    if (shared) total = parse_integer(*shared).value_or(total);
  }

  // The reply does not wait for this.
  void finish(const Ticket& ticket, std::uint64_t owner, std::shared_ptr<const Answer> answer, Millis keep) override {
    std::string claim = redis_.key('k', ticket.key);
    if (answer && answer->reply.body.size() <= kMaxKeptBody && keep > 0ms) {
      std::string kept;
      append_answer(kept, *answer);
      finishing_.start(send({Redis::kKeep, {std::move(claim)}, {std::move(kept), std::to_string(keep.count())}}));
    } else {
      finishing_.start(send({"release", {"", std::move(claim)}, {owner_text(owner)}}));
    }
    Claim(*local_, ticket, owner).finish(std::move(answer), keep);
  }

  Task<> send(Redis::Step step) { co_await redis_.run(std::move(step)); }

  Redis& redis_;
  std::unique_ptr<Gate> local_ = make_memory_gate();
  TaskGroup finishing_;
};

}  // namespace

std::unique_ptr<Gate> make_redis_gate(Redis& redis) { return std::make_unique<RedisGate>(redis); }

}  // namespace orderonce::guard
