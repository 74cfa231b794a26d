#include <boost/unordered/unordered_flat_map.hpp>

#include <mutex>

#include "core/loop.hpp"
#include "guard/gate.hpp"

namespace orderonce::guard {
namespace {

template <class Value>
using Map = boost::unordered_flat_map<std::string, Value>;

constexpr std::size_t kShards = 16;
// For all kept answers together: a few seconds of them at full speed, which is when repeats come.
constexpr std::size_t kAnswerMemory = 24 << 20;
constexpr std::size_t kMemoryBesideBody = 350;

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

struct Kept {
  std::shared_ptr<const Answer> answer;
  Tick until;
};

struct Running {
  const Ticket* ticket;
  std::shared_ptr<Signal> finished;  // made by the first repeat that waits
};

struct Shard {
  std::mutex mutex;
  Lapsing<Pace> paces;
  Lapsing<Counter> counters;
  Map<Running> claims;
  // When the newer half is full, the older one is dropped.
  Map<Kept> newer;
  Map<Kept> older;
  std::size_t newer_bytes = 0;

  std::shared_ptr<const Answer> answer_for(const std::string& key) {
    for (const Map<Kept>* half : {&newer, &older}) {
      if (const auto kept = half->find(key); kept != half->end() && kept->second.until > tick()) {
        return kept->second.answer;
      }
    }
    return nullptr;
  }

  void keep(const std::string& key, Kept kept) {
    newer_bytes += kept.answer->reply.body.capacity() + kMemoryBesideBody;
    newer.insert_or_assign(key, std::move(kept));
    if (newer_bytes < kAnswerMemory / kShards / 2) return;
    older.clear();
    older.swap(newer);
    newer_bytes = 0;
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
      if (counter.total == 0) counter.until += window;
      totals.push_back(counter.total += tally.count);
    }
    co_return totals;
  }

 private:
  void finish(const Ticket& ticket, std::uint64_t /*owner*/, std::shared_ptr<const Answer> answer,
              Millis keep) override {
    Shard& shard = shard_of(ticket.key);
    std::unique_lock lock(shard.mutex);
    if (answer) shard.keep(ticket.key, {std::move(answer), tick() + keep});
    const auto claim = shard.claims.find(ticket.key);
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

  Shard& shard_of(const std::string& name) { return shards_.at(std::hash<std::string>()(name) % kShards); }

  std::array<Shard, kShards> shards_;
};

}  // namespace

std::unique_ptr<Gate> make_memory_gate() { return std::make_unique<MemoryGate>(); }

}  // namespace orderonce::guard
