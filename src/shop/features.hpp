#pragma once

#include "guard/api.hpp"
#include "shop/shop.hpp"
#include "store/audit.hpp"
#include "store/jobs.hpp"
#include "store/schema.hpp"

namespace orderonce::shop {

// Each part of the shop owns its tables, its routes and jobs, and the checks of its promises.
struct Feature {
  store::Schema schema;
  std::vector<store::Check> checks;
  void (*install)(const Shop& shop, guard::Api& api, store::Jobs& jobs);
};

Feature catalogue_feature();
Feature orders_feature();
Feature card_keys_feature();
Feature payments_feature();
Feature fulfilment_feature();

inline std::vector<Feature> all_features() {
  return {catalogue_feature(), orders_feature(), card_keys_feature(), payments_feature(), fulfilment_feature()};
}

}  // namespace orderonce::shop
