#include "core/ids.hpp"

#include <algorithm>
#include <atomic>
#include <limits>

#include "core/crypto.hpp"
#include "core/encoding.hpp"
#include "core/simulator.hpp"

namespace orderonce {
namespace {

using Micros = std::chrono::microseconds;

// 52 bits of microseconds last for 142 years from here.
constexpr std::chrono::sys_days kEpoch = std::chrono::year(2025) / 1 / 1;
constexpr Id kIdsPerMicrosecond = 2048;
constexpr int kIdDigits = 13;
constexpr int kRandomDigits = 10;

}  // namespace

Id new_id() {
  if (simulator != nullptr) return simulator->draw_id();
  static std::atomic<std::int64_t> last{0};
  const std::int64_t elapsed = std::chrono::floor<Micros>(agreed_time() - kEpoch).count();
  std::int64_t previous = last.load();
  while (!last.compare_exchange_weak(previous, std::max(elapsed, previous + 1))) {
  }
  return (std::max(elapsed, previous + 1) * kIdsPerMicrosecond) + static_cast<Id>(random_number() % kIdsPerMicrosecond);
}

Id first_id_at(Instant time) { return Micros(time - kEpoch).count() * kIdsPerMicrosecond; }

Instant time_of(Id id) { return kEpoch + std::chrono::floor<Millis>(Micros(id / kIdsPerMicrosecond)); }

std::string format_id(Id id) {
  std::string text;
  append_base32(text, static_cast<std::uint64_t>(id), kIdDigits);
  return text;
}

std::optional<Id> parse_id(std::string_view text) {
  const auto number = text.size() == kIdDigits ? parse_base32(text) : std::nullopt;
  if (!number || *number > std::numeric_limits<Id>::max()) return std::nullopt;
  return static_cast<Id>(*number);
}

std::string new_public_number(Id id) {
  std::string number = format_id(id);
  append_base32(number, random_number(), kRandomDigits);
  return number;
}

std::optional<Id> id_in_public_number(std::string_view number) {
  if (number.size() != kIdDigits + kRandomDigits) return std::nullopt;
  return parse_id(number.substr(0, kIdDigits));
}

}  // namespace orderonce
