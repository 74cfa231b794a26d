#pragma once

#include <algorithm>

#include "events/transport.hpp"

namespace orderonce::events {

// The wait after an event's nth failed attempt. `chance`, any random number, takes up to a fifth off, so that events
// that failed together do not return together.
inline Millis backoff(std::int64_t attempts, std::uint64_t chance) {
  constexpr Millis kFirst = 2s;
  constexpr Millis kLongest = 10min;
  const Millis wait = std::min(kLongest, kFirst * (1 << std::clamp<std::int64_t>(attempts - 1, 0, 16)));
  return wait - (wait * static_cast<int>(chance % 200) / 1000);
}

// How hard one receiver may be pressed. Each failed event costs a row, so a receiver that fails them all is slowed,
// and its backlog waits in the journal, where it costs nothing. Any success restores the full pace.
class Pace {
 public:
  void note(const Outcome& outcome, Tick time) {
    using Kind = Outcome::Kind;
    failures_ = outcome.kind == Kind::delivered ? 0 : std::min(failures_ + 1, kFailuresToSlow);
    if (outcome.retry_after > 0ms) asked_until_ = std::max(asked_until_, time + outcome.retry_after);
    if (outcome.kind == Kind::unreachable || (outcome.kind == Kind::unanswered && is_failing())) {
      // Calls that fail together lengthen the pause once.
      if (time < paused_until_ && is_down()) return;
      down_pause_ = std::clamp(down_pause_ * 2, kShortPause, kLongestPause);
      paused_until_ = time + down_pause_;
    } else {
      down_pause_ = 0ms;
      paused_until_ = is_failing() ? time + kShortPause : Tick();
    }
  }

  // Of `most` calls, how many may be under way now.
  std::size_t calls(std::size_t most, Tick time) const {
    if (time < std::max(paused_until_, asked_until_)) return 0;
    return is_down() ? 1 : most;
  }

  std::size_t events_in_call(std::size_t most) const {
    if (is_down()) return 1;
    return is_failing() ? std::min(most, kEventsWhileRefusing) : most;
  }

 private:
  static constexpr int kFailuresToSlow = 8;
  static constexpr std::size_t kEventsWhileRefusing = 64;
  static constexpr Millis kShortPause = 250ms;
  static constexpr Millis kLongestPause = 5s;

  bool is_failing() const { return failures_ == kFailuresToSlow; }
  bool is_down() const { return down_pause_ > 0ms; }

  int failures_ = 0;  // in a row
  Millis down_pause_{};
  Tick paused_until_;
  Tick asked_until_;
};

}  // namespace orderonce::events
