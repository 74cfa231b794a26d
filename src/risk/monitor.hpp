#pragma once

#include "guard/api.hpp"
#include "guard/redis.hpp"
#include "risk/alerts.hpp"
#include "risk/interceptions.hpp"
#include "store/jobs.hpp"

namespace orderonce::risk {

struct RiskSettings {
  std::int64_t alert_after = 20;
  Millis alert_window = 1min;
  Millis interception_retention = 24h * 30;
  Millis alert_retention = 24h * 180;

  static RiskSettings read(Settings& settings);
};

// Counts interceptions in memory, and writes them twice a second in one command, with the alerts that they lead to.
class Monitor final : public guard::Observer {
 public:
  // `redis` may be null.
  Monitor(const RiskSettings& settings, store::Store& store, guard::Gate& gate, guard::Redis* redis, store::Jobs& jobs);

  void intercepted(const guard::Interception& interception) override;
  // Also for the last time, once the listeners and jobs have stopped.
  Task<Result<bool>> flush();

 private:
  Task<> find_alerts(const InterceptionTally& tally);
  Task<Result<bool>> watch_redis(guard::Redis& redis);
  Task<Result<void>> write_unwritten();

  const RiskSettings& settings_;
  store::Store& store_;
  guard::Gate& gate_;

  std::mutex mutex_;
  InterceptionTally current_;
  std::shared_ptr<const InterceptionTally> earlier_ = std::make_shared<InterceptionTally>();
  std::map<std::string_view, metrics::Counter*> counters_;

  // Used on the jobs' loop alone. They wait here while the database is down.
  std::vector<InterceptionRow> unwritten_rows_;
  std::vector<Alert> unwritten_alerts_;
  bool was_redis_up_ = true;
};

void add_risk_routes(guard::Api& api);
const store::Schema& risk_schema();

}  // namespace orderonce::risk
