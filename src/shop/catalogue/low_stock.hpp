#pragma once

#include "shop/shop.hpp"

namespace orderonce::shop {

// One step of the job that raises `low_stock` alerts. As a job it costs an order nothing, and sees every way in
// which stock can fall.
Task<Result<bool>> report_low_stock(const Shop& shop);

}  // namespace orderonce::shop
