#pragma once

#include "guard/api.hpp"
#include "shop/shop.hpp"
#include "store/audit.hpp"

namespace orderonce::shop {

void add_card_key_routes(const Shop& shop, guard::Api& api);
std::vector<store::Check> card_key_checks();
store::Check sealed_keys_check(const MasterKey& master);

}  // namespace orderonce::shop
