#include "risk/monitor.hpp"

#include <fmt/core.h>

#include "core/log.hpp"

namespace orderonce::risk {
namespace {

constexpr Millis kFlushPause = 500ms;
constexpr Millis kProbePause = 200ms;

}  // namespace

RiskSettings RiskSettings::read(Settings& settings) {
  RiskSettings risk;
  risk.alert_after = settings.integer("risk.alert_after", risk.alert_after, {0, 1'000'000'000});
  risk.alert_window = settings.duration("risk.alert_window", risk.alert_window);
  risk.interception_retention = settings.duration("retention.interceptions", risk.interception_retention);
  risk.alert_retention = settings.duration("retention.alerts", risk.alert_retention);
  return risk;
}

Monitor::Monitor(const RiskSettings& settings, store::Store& store, guard::Gate& gate, guard::Redis* redis,
                 store::Jobs& jobs)
    : settings_(settings), store_(store), gate_(gate) {
  // Each series exists from the start, so that its first rise can be seen.
  const auto add_counter = [&](std::string_view reason) {
    counters_[reason] =
        &metrics::counter("orderonce_interceptions_total", "Requests replayed, throttled or refused as repeats",
                          {{"reason", std::string(reason)}});
  };
  add_counter(reason_of({}));
  for (int code = 0; code <= static_cast<int>(Code::unavailable); ++code) {
    if (guard::counts_as_interception(static_cast<Code>(code))) add_counter(facts_of(static_cast<Code>(code)).name);
  }

  jobs.on_every_node("write interceptions", kFlushPause, [this] { return flush(); });
  if (redis != nullptr) jobs.on_every_node("watch Redis", kProbePause, [this, redis] { return watch_redis(*redis); });
  jobs.retire_after<InterceptionRow>(settings.interception_retention);
  jobs.retire_after<Alert>(settings.alert_retention);
}

void Monitor::intercepted(const guard::Interception& interception) {
  if (const auto counter = counters_.find(reason_of(interception)); counter != counters_.end())
    counter->second->Increment();
  const std::scoped_lock lock(mutex_);
  current_.add(interception, *earlier_);
}

Task<Result<bool>> Monitor::flush() {
  if (auto written = co_await write_unwritten(); !written) co_return fail(written);

  std::unique_lock lock(mutex_);
  const auto tally = earlier_ = std::make_shared<InterceptionTally>(std::exchange(current_, {}));
  lock.unlock();
  for (const auto& [name, row] : tally->rows()) {
    unwritten_rows_.push_back(row);
    log::info("intercepted", {{"route", row.route},
                              {"user_id", row.user_id},
                              {"address", row.address},
                              {"key", row.request_no},
                              {"outcome", row.reason},
                              {"order_no", row.order_no},
                              {"layer", name_of(row.layer)},
                              {"cause", name_of(row.cause)},
                              {"count", row.count}});
  }
  co_await find_alerts(*tally);
  if (auto written = co_await write_unwritten(); !written) co_return fail(written);
  co_return false;
}

Task<> Monitor::find_alerts(const InterceptionTally& tally) {
  if (settings_.alert_after == 0) co_return;
  std::vector<guard::Gate::Tally> counts;
  for (const auto& [name, sender] : tally.senders()) counts.push_back({name, sender.count});
  const std::vector<std::int64_t> totals = co_await gate_.count(counts, settings_.alert_window);
  for (std::size_t i = 0; const auto& [name, sender] : tally.senders()) {
    // Whichever node's count crosses the line raises the window's one alert.
    const std::int64_t total = totals[i++];
    if (total < settings_.alert_after || total - sender.count >= settings_.alert_after) continue;
    unwritten_alerts_.push_back({.kind = "repeated_requests",
                                 .user_id = sender.user_id,
                                 .detail = fmt::format("{} interceptions within {} s{}{}", total,
                                                       std::chrono::duration<double>(settings_.alert_window).count(),
                                                       sender.address.empty() ? "" : " from ", sender.address)});
  }
}

Task<Result<bool>> Monitor::watch_redis(guard::Redis& redis) {
  co_await redis.probe();
  const bool is_up = redis.is_up();
  if (std::exchange(was_redis_up_, is_up) && !is_up) {
    unwritten_alerts_.push_back(
        {.kind = "redis_down",
         .detail = "Redis is not in use, and the database guards alone: " + redis.last_failure()});
  }
  co_return false;
}

Task<Result<void>> Monitor::write_unwritten() {
  if (unwritten_rows_.empty() && unwritten_alerts_.empty()) co_return {};
  // A copy, since the Redis watch may add to them while the writer reads.
  const std::vector<Alert> alerts = unwritten_alerts_;
  const auto written = co_await store_.write([&](store::Batch& batch) -> Result<void> {
    // An earlier try may have been committed without our learning of it.
    for (const InterceptionRow& row : unwritten_rows_) batch.want<InterceptionRow>(row.id);
    for (InterceptionRow& row : unwritten_rows_) {
      const auto* stored = batch.find<InterceptionRow>(row.id);
      if (stored != nullptr && *stored == row) continue;
      if (stored != nullptr) row.id = new_id();  // another node drew the same
      batch.insert(row);
    }
    for (const Alert& alert : alerts) batch.want<Alert>(alert.id);
    for (const Alert& alert : alerts) {
      if (batch.find<Alert>(alert.id) == nullptr) raise_alert(batch, alert);
    }
    return {};
  });
  if (!written) co_return written;
  unwritten_rows_.clear();
  unwritten_alerts_.erase(unwritten_alerts_.begin(), unwritten_alerts_.begin() + std::ssize(alerts));
  co_return {};
}

}  // namespace orderonce::risk
