#include "app/features.hpp"

#include "events/outbox.hpp"
#include "risk/monitor.hpp"
#include "shop/features.hpp"

namespace orderonce::app {

std::vector<store::Schema> all_schemas() {
  std::vector schemas{store::store_schema(), guard::guard_schema(), events::events_schema(), risk::risk_schema()};
  for (const shop::Feature& feature : shop::all_features()) schemas.push_back(feature.schema);
  return schemas;
}

std::vector<store::Check> all_checks() {
  std::vector<store::Check> checks;
  for (const shop::Feature& feature : shop::all_features()) {
    checks.insert(checks.end(), feature.checks.begin(), feature.checks.end());
  }
  return checks;
}

}  // namespace orderonce::app
