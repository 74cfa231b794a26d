#pragma once

#include "guard/api.hpp"

namespace orderonce::shop {

void add_product_routes(guard::Api& api);
void add_coupon_routes(guard::Api& api);

}  // namespace orderonce::shop
