#include "gateway/keeper.hpp"

#include <fmt/core.h>
namespace orderonce::gateway {
namespace {

constexpr std::int64_t kRowsAtOnce = 500;
constexpr Millis kLongestTendingPause = 500ms;
constexpr Millis kRetirementPause = 1s;
// A freed record holds nothing back, and anyone can cause one. It stays only for an operator to see.
constexpr Millis kFreedLife = 2min;

// A `LargeAnswer` without its bytes, for deleting it.
struct LargeAnswerId {
  static constexpr store::TableSpec kTable = LargeAnswer::kTable;

  Id request_id = 0;

  store::Key key() const { return request_id; }
  void columns(store::Columns& column) { column.fixed("request_id", request_id); }
};

// Locks keys before records, as a claim does.
struct Retirement final : store::Command {
  std::vector<Record> aged;
  std::vector<AliasRow> aliases;

  void prefetch(store::Batch& batch) override {
    for (const AliasRow& seen : aliases) batch.want<AliasRow>(seen.key());
    for (const Record& seen : aged) {
      batch.want<Record>(seen.id);
      if (seen.answer_size > std::ssize(seen.answer.bytes)) batch.want<LargeAnswerId>(seen.id);
      for (const std::string& digest : seen.digests()) batch.want<KeyRow>(digest);
    }
  }

  void decide(store::Batch& batch) override {
    for (const AliasRow& seen : aliases) {
      const auto* alias = batch.find<AliasRow>(seen.key());
      if (alias != nullptr && alias->request_id == seen.request_id) batch.erase(*alias);
    }
    for (const Record& seen : aged) {
      if (const auto* record = batch.find<Record>(seen.id)) batch.erase(*record);
      if (const auto* large = batch.loaded<LargeAnswerId>(seen.id)) batch.erase(*large);
      for (const std::string& digest : seen.digests()) {
        const auto* key = batch.find<KeyRow>(digest);
        if (key != nullptr && key->request_id == seen.id) batch.erase(*key);
      }
    }
  }
};

}  // namespace

Keeper::Lease::Lease(Keeper& keeper, Ownership record, Instant until) : keeper_(keeper) {
  const std::scoped_lock lock(keeper_.mutex_);
  flight_ = keeper_.flights_.insert(keeper_.flights_.end(), {record, until});
}

Keeper::Lease::~Lease() {
  const std::scoped_lock lock(keeper_.mutex_);
  keeper_.flights_.erase(flight_);
}

bool Keeper::Lease::has_lapsed() const {
  const std::scoped_lock lock(keeper_.mutex_);
  return is_lease_over(flight_->lease_until, now(), keeper_.settings_.lease);
}

Keeper::Keeper(const GatewaySettings& settings, store::Store& store, store::Jobs& jobs)
    : settings_(settings),
      store_(store),
      unknown_(metrics::gauge("orderonce_gateway_unknown", "Requests whose outcome waits for an operator")) {
  jobs.on_every_node("tend gateway requests", std::min(settings.lease / 8, kLongestTendingPause),
                     [this] { return tend(); });
  jobs.on_one_node("retire gateway_requests", kRetirementPause,
                   [this] { return retire(settings_.retention, std::nullopt); });
  jobs.on_one_node("retire freed gateway_requests", kRetirementPause,
                   [this] { return retire(kFreedLife, State::freed); });
}

void Keeper::complete_later(Completion completion) {
  const std::scoped_lock lock(mutex_);
  overdue_.push_back(std::move(completion));
}

// In this order, so that after an outage a node does not give up on its own requests.
Task<Result<bool>> Keeper::tend() {
  if (auto completed = co_await complete_overdue(); !completed) co_return completed;
  if (auto renewed = co_await renew_leases(); !renewed) co_return renewed;
  co_return co_await give_up_on_lapsed();
}

Task<Result<bool>> Keeper::complete_overdue() {
  std::list<Completion> overdue;
  {
    const std::scoped_lock lock(mutex_);
    overdue.swap(overdue_);
  }
  if (overdue.empty()) co_return false;
  auto written = co_await store_.write([&](store::Batch& batch) -> Result<bool> {
    for (Completion& completion : overdue) completion.prefetch(batch);
    for (Completion& completion : overdue) completion.decide(batch);
    return false;
  });
  // What the database rejects would hold up all that follows. Those records become unknown when their leases lapse.
  if (!written && written.error().code == Code::unavailable) {
    const std::scoped_lock lock(mutex_);
    overdue_.splice(overdue_.begin(), overdue);
  }
  co_return written;
}

Task<Result<bool>> Keeper::renew_leases() {
  std::vector<Ownership> due;
  {
    const std::scoped_lock lock(mutex_);
    const Millis margin = settings_.lease * 3 / 4;
    const Instant soon = now() + margin;
    for (const Flight& flight : flights_) {
      if (is_lease_over(flight.lease_until, soon, settings_.lease - margin)) due.push_back(flight.record);
    }
  }
  if (due.empty()) co_return false;
  using Renewed = std::map<Id, Instant>;
  const auto renewed = co_await store_.write([&](store::Batch& batch) -> Result<Renewed> {
    Renewed until;
    for (const Ownership& record : due) batch.want<Record>(record.id);
    for (const Ownership& record : due) {
      const Record* owned = record.find(batch);
      if (owned == nullptr || owned->state != State::in_flight) continue;
      batch.edit(*owned).lease_until = batch.database_time() + settings_.lease;
      until[record.id] = batch.now() + settings_.lease;
    }
    return until;
  });
  if (!renewed) co_return fail(renewed);
  const std::scoped_lock lock(mutex_);
  for (Flight& flight : flights_) {
    if (const auto found = renewed->find(flight.record.id); found != renewed->end()) flight.lease_until = found->second;
  }
  co_return false;
}

Task<Result<bool>> Keeper::give_up_on_lapsed() {
  const auto lapsed = co_await store_.read([&](store::Reader& reader) -> Result<std::vector<Record>> {
    const std::string count = fmt::format("SELECT COUNT(*) FROM gateway_requests WHERE {}", in_state(State::unknown));
    unknown_.Set(static_cast<double>(reader.integer(count, {State::unknown})));
    const Instant time = reader.database_time();
    return reader.select<Record>(
        fmt::format("{} AND (lease_until <= ? OR lease_until > ?) LIMIT ?", in_state(State::in_flight)),
        {State::in_flight, time, time + longest_lease(settings_.lease) + kLeaseClockSlack, kRowsAtOnce});
  });
  if (!lapsed) co_return fail(lapsed);
  if (lapsed->empty()) co_return false;
  co_return co_await store_.write([&](store::Batch& batch) -> Result<bool> {
    for (const Record& seen : *lapsed) batch.want<Record>(seen.id);
    for (const Record& seen : *lapsed) {
      if (const auto* record = batch.find<Record>(seen.id)) give_up_if_lapsed(batch, *record, settings_.lease);
    }
    return std::ssize(*lapsed) == kRowsAtOnce;
  });
}

Task<Result<bool>> Keeper::retire(Millis age, std::optional<State> only) {
  Retirement retirement;
  auto more = co_await store_.read([&](store::Reader& reader) -> Result<bool> {
    const Instant limit = reader.database_time() - age;
    constexpr std::string_view kAged = "id < ? AND settled_at < ? ORDER BY id LIMIT ?";
    retirement.aged = only ? reader.select<Record>(fmt::format("{} AND {}", in_state(*only), kAged),
                                                   {*only, first_id_at(limit), limit, kRowsAtOnce})
                           : reader.select<Record>(kAged, {first_id_at(limit), limit, kRowsAtOnce});
    for (const Record& record : retirement.aged) {
      if (!record.has_aliases) continue;
      std::ranges::move(reader.select<AliasRow>("request_id = ?", {record.id}), std::back_inserter(retirement.aliases));
    }
    return std::ssize(retirement.aged) == kRowsAtOnce;
  });
  if (!more || retirement.aged.empty()) co_return more;
  if (auto committed = co_await store_.commit(retirement); !committed) co_return fail(committed);
  co_return more;
}

}  // namespace orderonce::gateway
