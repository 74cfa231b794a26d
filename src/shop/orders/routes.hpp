#pragma once

#include "guard/api.hpp"
#include "shop/shop.hpp"
#include "store/audit.hpp"

namespace orderonce::shop {

guard::ParsedWrite place_order(const Shop& shop, const guard::Guard& guard, http::Call& call, Fields& body);
guard::ParsedWrite cancel_order(http::Call& call, Fields& body);

Result<http::Response> show_order(const Shop& shop, store::Reader& reader, const http::Call& call);
Result<http::Response> list_orders(store::Reader& reader, const http::Call& call);

void add_blocking_routes(guard::Api& api);

// One step of the job that expires unpaid orders, and refunds bookings that nobody accepted.
Task<Result<bool>> expire_orders(store::Store& store);

std::vector<store::Check> order_checks();

}  // namespace orderonce::shop
