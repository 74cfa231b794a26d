#include <boost/unordered/unordered_flat_map.hpp>

#include <mutex>

#include "core/loop.hpp"
#include "guard/gate.hpp"

namespace orderonce::guard {
namespace {

template <class Value>
using Map = boost::unordered_flat_map<std::string, Value, std::hash<std::string>>;

constexpr std::size_t kShards = 16;
// For all kept answers together: a few seconds of them at full speed, which is when repeats come.
constexpr std::size_t kAnswerMemory = 16 << 20;
constexpr std::size_t kShelfSize = kAnswerMemory / kShards / 2;
constexpr std::size_t kLargestKept = kShelfSize / 8;

std::size_t hash_of(std::string_view text) { return std::hash<std::string_view>()(text); }

// Entries that mean nothing after their `until`. They are swept out whenever the map has doubled.
template <class Entry>
class Lapsing {
 public:
  Entry& at(const std::string& name, Tick now) {
    if (entries_.size() >= sweep_at_) {
      boost::unordered::erase_if(entries_, [&](const auto& entry) { return entry.second.until <= now; });
      sweep_at_ = std::max(kFirstSweep, entries_.size() * 2);
    }
    Entry& entry = entries_[name];
    if (entry.until <= now) entry = {.until = now};
    return entry;
  }

 private:
  static constexpr std::size_t kFirstSweep = 256;

  Map<Entry> entries_;
  std::size_t sweep_at_ = kFirstSweep;
};

// Each request moves `until` on by its share of a second; one that would move it past the burst is refused.
struct Pace {
  Tick until;
};

struct Counter {
  Tick until;
  std::int64_t total = 0;
};

// Answers side by side in one buffer, so that dropping them all touches none.
class Shelf {
 public:
  bool is_full() const { return bytes_.size() > kShelfSize - (2 * kLargestKept); }

  void clear() {
    bytes_.clear();
    places_.clear();
  }

  void put(std::string_view key, const Answer& answer, Tick until) {
    bytes_.reserve(kShelfSize);
    const std::size_t start = bytes_.size();
    append_answer(bytes_.append(key), answer);
    places_.insert_or_assign(hash_of(key), Place{start, bytes_.size() - start, until});
  }

  std::shared_ptr<const Answer> find(std::string_view key) const {
    const auto found = places_.find(hash_of(key));
    if (found == places_.end() || found->second.until <= tick()) return nullptr;
    const auto kept = std::string_view(bytes_).substr(found->second.start, found->second.size);
    return kept.starts_with(key) ? answer_from(kept.substr(key.size())) : nullptr;
  }

 private:
  struct Place {
    std::size_t start;
    std::size_t size;
    Tick until;
  };

  std::string bytes_;
  boost::unordered_flat_map<std::size_t, Place> places_;
};

struct Running {
  const Ticket* ticket;
  std::shared_ptr<Signal> finished;  // made by the first repeat that waits
};

struct Shard {
  std::mutex mutex;
  Lapsing<Pace> paces;
  Lapsing<Counter> counters;
  // By the key in the first request's ticket.
  boost::unordered_flat_map<std::string_view, Running, std::hash<std::string_view>> claims;
  // When the newer is full, the older is dropped.
  Shelf newer;
  Shelf older;

  std::shared_ptr<const Answer> answer_for(std::string_view key) const {
    auto answer = newer.find(key);
    return answer ? answer : older.find(key);
  }

  void keep(std::string_view key, const Answer& answer, Tick until) {
    if (answer.reply.body.size() > kLargestKept) return;
    newer.put(key, answer, until);
    if (!newer.is_full()) return;
    std::swap(older, newer);
    newer.clear();
  }
};

class MemoryGate final : public Gate {
 public:
  Task<Verdict> admit(const Ticket& ticket) override {
    if (!allows(ticket.rate)) co_return {.kind = Verdict::Kind::throttled};
    if (ticket.key.empty()) co_return {};

    Shard& shard = shard_of(ticket.key);
    std::unique_lock lock(shard.mutex);
    if (auto answer = shard.answer_for(ticket.key)) co_return {.kind = Verdict::Kind::answered, .answer = answer};
    const auto [claim, is_first] = shard.claims.try_emplace(ticket.key, Running{&ticket});
    if (is_first) co_return {.claim = Claim(*this, ticket, 0)};

    Running& first = claim->second;
    if (first.ticket->content != ticket.content) co_return {};
    if (!first.finished) first.finished = std::make_shared<Signal>();
    const auto finished = first.finished;
    lock.unlock();
    if (!co_await finished->wait_for(kRepeatPatience)) co_return {.kind = Verdict::Kind::in_progress};
    lock.lock();
    // After a refusal the repeats go on together, since one by one they would take a commit each.
    auto answer = shard.answer_for(ticket.key);
    co_return {.kind = answer ? Verdict::Kind::answered : Verdict::Kind::proceed, .answer = answer};
  }

  Task<std::vector<std::int64_t>> count(const std::vector<Tally>& tallies, Millis window) override {
    std::vector<std::int64_t> totals;
    for (const Tally& tally : tallies) {
      Shard& shard = shard_of(tally.name);
      const std::scoped_lock lock(shard.mutex);
      Counter& counter = shard.counters.at(tally.name, tick());
      if (counter.total == 0) counter.until = tick() + window;
      totals.push_back(counter.total += tally.count);
    }
    co_return totals;
  }

 private:
  void finish(const Ticket& ticket, std::uint64_t /*owner*/, std::shared_ptr<const Answer> answer,
              Millis keep) override {
    Shard& shard = shard_of(ticket.key);
    std::unique_lock lock(shard.mutex);
    if (answer) shard.keep(ticket.key, *answer, tick() + keep);
    const auto claim = shard.claims.find(ticket.key);
    if (claim == shard.claims.end() || claim->second.ticket != &ticket) return;
    const auto finished = std::move(claim->second.finished);
    shard.claims.erase(claim);
    lock.unlock();
    if (finished) finished->fire();
  }

  bool allows(const Rate& rate) {
    if (rate.per_second == 0) return true;
    const Tick now = tick();
    const Tick::duration share = Tick::duration(1s) / rate.per_second;
    Shard& shard = shard_of(rate.subject);
    const std::scoped_lock lock(shard.mutex);
    Pace& pace = shard.paces.at(rate.subject, now);
    if (pace.until + share > now + kBurst) return false;
    pace.until += share;
    return true;
  }

  Shard& shard_of(const std::string& name) { return shards_.at(hash_of(name) % kShards); }

  std::array<Shard, kShards> shards_;
};

}  // namespace

std::unique_ptr<Gate> make_memory_gate() { return std::make_unique<MemoryGate>(); }

}  // namespace orderonce::guard
