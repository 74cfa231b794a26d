#pragma once

#include <functional>
#include <span>

#include "core/time.hpp"

namespace orderonce {

// Stands in for clocks, chance and threads, so that tests/simulation can run whole nodes on one thread, and repeat a
// run from its seed. Code that reads a clock, draws a number or waits for a thread in any other way breaks that.
class Simulator {
 public:
  virtual ~Simulator() = default;

  virtual std::chrono::system_clock::time_point calendar_time() = 0;
  virtual Tick steady_time() = 0;
  virtual void fill_at_random(std::span<char> bytes) = 0;
  // Nodes in one process would never draw the same id, as real ones may.
  virtual std::int64_t draw_id() = 0;
  // Runs soon what another thread would.
  virtual void run_aside(std::move_only_function<void()> work) = 0;
  // Runs all else while the caller would block.
  virtual void run_until(const std::function<bool()>& is_done) = 0;
};

// Null in the program itself: nothing under src sets it.
inline constinit Simulator* simulator = nullptr;

}  // namespace orderonce
