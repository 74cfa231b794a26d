#include "store/clock.hpp"

#include <atomic>

#include "core/log.hpp"

namespace orderonce::store {

void follow_database_clock(Reader& reader) {
  const Tick asked_at = tick();
  const Instant time = reader.database_time();
  follow_clock(time, asked_at, tick());

  // One of the two is wrong, and either matters to payment channels.
  constexpr Millis kWorthTelling = 5s;
  static std::atomic<bool> has_told = false;
  const Millis ahead = machine_now() - now();
  const bool differs = std::chrono::abs(ahead) > kWorthTelling;
  if (!has_told.exchange(differs) && differs) {
    log::warning("clocks_differ", {{"ms_ahead_of_database", static_cast<std::int64_t>(ahead.count())}});
  }
}

}  // namespace orderonce::store
