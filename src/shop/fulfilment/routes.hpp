#pragma once

#include "guard/api.hpp"
#include "store/audit.hpp"

namespace orderonce::shop {

void add_fulfilment_steps(guard::Api& api);
void add_statement_routes(guard::Api& api);

std::vector<store::Check> fulfilment_checks();

}  // namespace orderonce::shop
