#include "app/features.hpp"

#include "app/console/console.hpp"
#include "events/outbox.hpp"
#include "gateway/records.hpp"
#include "risk/monitor.hpp"
#include "shop/features.hpp"

namespace orderonce::app {

std::vector<store::Schema> all_schemas() {
  std::vector schemas{store::store_schema(), guard::guard_schema(), events::events_schema(), risk::risk_schema()};
  for (const shop::Feature& feature : shop::all_features()) schemas.push_back(feature.schema);
  schemas.push_back(gateway::gateway_schema());
  schemas.push_back(console::console_schema());
  return schemas;
}

std::vector<store::Check> all_checks() {
  std::vector<store::Check> checks;
  for (const shop::Feature& feature : shop::all_features()) {
    checks.insert(checks.end(), feature.checks.begin(), feature.checks.end());
  }
  std::ranges::copy(gateway::gateway_checks(), std::back_inserter(checks));
  return checks;
}

}  // namespace orderonce::app
