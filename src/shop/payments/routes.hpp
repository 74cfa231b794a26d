#pragma once

#include "guard/once.hpp"
#include "shop/shop.hpp"
#include "store/jobs.hpp"

namespace orderonce::shop {

guard::ParsedWrite start_payment(const Shop& shop, http::Call& call, Fields& body);
Result<http::Response> list_attempts(store::Reader& reader, const http::Call& call);
Result<http::Response> list_cases(store::Reader& reader, const http::Call& call);
guard::ParsedWrite resolve_case(http::Call& call, Fields& body);

// Finds lost notices, closes attempts, sends refunds, and shows an operator those that are overdue.
void add_follow_up_jobs(const Shop& shop, store::Jobs& jobs);

}  // namespace orderonce::shop
