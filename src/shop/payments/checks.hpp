#pragma once

#include "store/audit.hpp"

namespace orderonce::shop {

std::vector<store::Check> payment_checks();

}  // namespace orderonce::shop
