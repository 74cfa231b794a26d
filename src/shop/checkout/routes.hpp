#pragma once

#include "guard/api.hpp"
#include "shop/shop.hpp"

namespace orderonce::shop {

// What a buyer's page needs besides orders and payments: the shop's terms, a login, products and prices.
void add_checkout_routes(const Shop& shop, guard::Api& api);

}  // namespace orderonce::shop
