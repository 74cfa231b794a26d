#pragma once

#include <optional>
#include <string>

#include "core/money.hpp"
#include "core/time.hpp"

// How the Chinese channels and their bills write money and time.
namespace orderonce::channels {

// Exact, with no floating point on the way.
std::string to_yuan(Money fen);
std::optional<Money> from_yuan(std::string_view text);

// Beijing has no summer time.
constexpr std::chrono::hours kChinaOffset{8};
// "2030-01-31 23:59:59" in that zone, with `between` after the date.
std::string china_time(Instant time, char between = ' ');

}  // namespace orderonce::channels
