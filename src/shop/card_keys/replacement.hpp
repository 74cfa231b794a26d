#pragma once

#include "guard/once.hpp"
#include "shop/shop.hpp"

namespace orderonce::shop {

// The body holds the dead card key, so it must be neither logged nor stored.
guard::ParsedWrite replace_key(const Shop& shop, http::Call& call, Fields& body);

}  // namespace orderonce::shop
