#include <algorithm>
#include <atomic>

#include "core/simulator.hpp"
#include "core/time.hpp"

namespace orderonce {
namespace {

// From steady time to the followed clock, so that setting this machine's clock changes nothing.
constexpr Tick::duration kFollowsNone = Tick::duration::min();
std::atomic<Tick::duration> followed_offset = kFollowsNone;

}  // namespace

std::chrono::system_clock::time_point agreed_time() {
  const Tick::duration offset = followed_offset.load(std::memory_order_relaxed);
  return offset == kFollowsNone ? exact_now()
                                : std::chrono::system_clock::time_point(tick().time_since_epoch() + offset);
}

void follow_clock(Instant time, Tick asked_at, Tick answered_at) {
  // Simulated nodes share one process, and so this offset.
  if (simulator != nullptr) return;
  // It moves only as far as this reading proves it wrong, so a slow answer makes no jump.
  Tick::duration believed = followed_offset;
  if (believed == kFollowsNone) believed = exact_now().time_since_epoch() - tick().time_since_epoch();
  const Tick::duration least = time.time_since_epoch() - answered_at.time_since_epoch();
  const Tick::duration most = (time + 1ms).time_since_epoch() - asked_at.time_since_epoch();
  followed_offset = std::clamp(believed, least, most);
}

}  // namespace orderonce
