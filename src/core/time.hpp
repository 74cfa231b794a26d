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

// The only ways to read this machine's clocks, so that a simulation can replace them.
std::chrono::system_clock::time_point exact_now();
Tick tick();
// For the times in what is signed by or for others.
inline Instant machine_now() { return std::chrono::floor<Millis>(exact_now()); }

// The time that all nodes agree on: this machine's, until `follow_clock` is called.
std::chrono::system_clock::time_point agreed_time();
inline Instant now() { return std::chrono::floor<Millis>(agreed_time()); }
// Goes by another clock from here on, which showed `time` at some moment between those two.
void follow_clock(Instant time, Tick asked_at, Tick answered_at);

// A lease that ends much later than one of its `length` could was given before the clock was set back. If it counted,
// a dead holder would keep it until the clock had caught up.
constexpr Millis kLeaseClockSlack = 5s;
inline bool is_lease_over(Instant until, Instant time, Millis length) {
  return until <= time || until > time + length + kLeaseClockSlack;
}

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
