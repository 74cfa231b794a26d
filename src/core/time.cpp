#include "core/time.hpp"

#include <algorithm>
#include <array>
#include <ctime>

#include "core/simulator.hpp"
#include "core/text.hpp"

namespace orderonce {

std::chrono::system_clock::time_point exact_now() {
  return simulator == nullptr ? std::chrono::system_clock::now() : simulator->calendar_time();
}

Tick tick() { return simulator == nullptr ? std::chrono::steady_clock::now() : simulator->steady_time(); }

std::string format_time(Instant time) {
  constexpr int kLastYear = 9999;
  const auto day = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day date(day);
  const std::chrono::hh_mm_ss clock(time - day);
  // By hand, since each order shows three times, and a general formatter takes ten times as long.
  std::string text = "0000-00-00T00:00:00.000Z";
  const auto put = [&](std::size_t end, std::int64_t number) {
    for (; number > 0; number /= 10) text[--end] = static_cast<char>('0' + (number % 10));
  };
  put(4, std::min(static_cast<int>(date.year()), kLastYear));
  put(7, static_cast<unsigned>(date.month()));
  put(10, static_cast<unsigned>(date.day()));
  put(13, clock.hours().count());
  put(16, clock.minutes().count());
  put(19, clock.seconds().count());
  put(23, clock.subseconds().count());
  return text;
}

std::optional<Instant> parse_time(std::string_view text) {
  std::string whole_seconds = to_lower(text);
  Millis fraction{0};
  if (const auto dot = whole_seconds.find('.'); dot != std::string::npos) {
    const auto end = whole_seconds.find_first_not_of("0123456789", dot + 1);
    const bool is_of_seconds = std::ranges::count(text.substr(0, dot), ':') == 2 && end != std::string::npos &&
                               end == whole_seconds.find_first_of("z+-", dot);
    if (!is_of_seconds || end == dot + 1) return std::nullopt;
    fraction = Millis(parse_integer((whole_seconds.substr(dot + 1, end - dot - 1) + "00").substr(0, 3)).value_or(0));
    whole_seconds.erase(dot, end - dot);
  }
  if (whole_seconds.ends_with('z')) whole_seconds.back() = 'Z';

  std::tm parts{};
  const char* rest = strptime(whole_seconds.c_str(), "%Y-%m-%dt%H:%M:%S%z", &parts);
  if (rest != whole_seconds.data() + whole_seconds.size()) return std::nullopt;
  const auto date = std::chrono::year(parts.tm_year + 1900) / (parts.tm_mon + 1) / parts.tm_mday;
  if (!date.ok()) return std::nullopt;
  const Instant time = std::chrono::sys_days(date) + std::chrono::hours(parts.tm_hour) +
                       std::chrono::minutes(parts.tm_min) + std::chrono::seconds(parts.tm_sec - parts.tm_gmtoff) +
                       fraction;
  // In UTC, since that is how it is written again.
  const bool is_in_range = time >= std::chrono::sys_days(1900y / 1 / 1) && time < std::chrono::sys_days(10000y / 1 / 1);
  return is_in_range ? std::optional(time) : std::nullopt;
}

std::optional<Millis> parse_duration(std::string_view text) {
  constexpr Millis kLongest = 24h * 3660;
  constexpr auto kUnits =
      std::to_array<std::pair<std::string_view, Millis>>({{"ms", 1ms}, {"s", 1s}, {"m", 1min}, {"h", 1h}, {"d", 24h}});
  if (text == "0") return 0ms;
  const auto digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const auto count = parse_integer(text.substr(0, digits));
  for (const auto& [name, unit] : kUnits) {
    if (count && name == text.substr(digits) && *count <= kLongest / unit) return *count * unit;
  }
  return std::nullopt;
}

}  // namespace orderonce
