#pragma once

#include <cstdint>

namespace orderonce {

// Minor units, such as fen.
using Money = std::int64_t;

// The largest price, total or payment. Far above any real order, exact in JavaScript, and small enough that
// multiplying it by a quantity or a rate cannot overflow.
constexpr Money kMaxAmount = 1'000'000'000'000;

}  // namespace orderonce
