#pragma once

#include <mutex>
#include <utility>

#include "core/time.hpp"

namespace orderonce {

// A circuit breaker. After some failures in a row it stops the calls to a service, and lets one through after each
// pause to see whether the service is back. Safe on any thread.
class Breaker {
 public:
  Breaker(int failures_to_open, Millis pause) : failures_to_open_(failures_to_open), pause_(pause) {}

  bool allows(Tick now = tick()) {
    const std::scoped_lock lock(mutex_);
    if (failures_ < failures_to_open_) return true;
    if (now < next_probe_) return false;
    next_probe_ = now + pause_;
    return true;
  }

  // True if this closed it.
  bool succeeded() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(failures_, 0) >= failures_to_open_;
  }

  // True if this opened it.
  bool failed(Tick now = tick()) {
    const std::scoped_lock lock(mutex_);
    next_probe_ = now + pause_;
    if (failures_ == failures_to_open_) return false;
    ++failures_;
    return failures_ == failures_to_open_;
  }

  bool is_open() const {
    const std::scoped_lock lock(mutex_);
    return failures_ >= failures_to_open_;
  }

 private:
  int failures_to_open_;
  Millis pause_;
  mutable std::mutex mutex_;
  int failures_ = 0;
  Tick next_probe_;
};

}  // namespace orderonce
