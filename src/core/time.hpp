#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace orderonce {

using namespace std::chrono_literals;  // NOLINT(google-global-names-in-headers)

using Millis = std::chrono::milliseconds;
// Calendar time, for what is stored or shown.
using Instant = std::chrono::sys_time<Millis>;
// Steady time, for timeouts and rates: it does not jump when the clock is set.
using Tick = std::chrono::steady_clock::time_point;

// The only ways to read a clock, so that a simulation can replace it.
std::chrono::system_clock::time_point exact_now();
inline Instant now() { return std::chrono::floor<Millis>(exact_now()); }
Tick tick();

inline std::int64_t unix_seconds(Instant time) {
  return std::chrono::floor<std::chrono::seconds>(time).time_since_epoch().count();
}

// RFC 3339 in UTC, with milliseconds.
std::string format_time(Instant time);
// RFC 3339 with any offset.
std::optional<Instant> parse_time(std::string_view text);
// A whole number followed by ms, s, m, h or d, or a bare 0. At most ten years.
std::optional<Millis> parse_duration(std::string_view text);

}  // namespace orderonce
