#pragma once

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <vector>

#include "core/loop.hpp"

namespace orderonce {

// Work that a coroutine hands to a thread which may block. It lives in the coroutine's frame.
struct Errand {
  Sleeper sleeper;
  Tick queued_at;
};

// The bounded queue between the loops and such threads. Who takes an errand must wake its sleeper.
template <class Item>
class WorkQueue {
 public:
  explicit WorkQueue(std::size_t capacity) : capacity_(capacity) {}

  // Awaiting it gives true when the errand is done, and false at once when the queue is full or closed.
  auto submit(Item& item) {
    struct Submission {
      WorkQueue& queue;
      Item& item;
      bool accepted = false;

      bool await_ready() const { return false; }
      bool await_suspend(std::coroutine_handle<> frame) {
        item.sleeper = {&Loop::current(), frame};
        item.queued_at = tick();
        return accepted = queue.push(item);
      }
      bool await_resume() const { return accepted; }
    };
    return Submission{*this, item};
  }

  // Blocks for the oldest errands. Empty once the queue is closed and drained.
  std::vector<Item*> take(std::size_t most) {
    std::unique_lock lock(mutex_);
    filled_.wait(lock, [&] { return closed_ || !items_.empty(); });
    const auto end = items_.begin() + static_cast<std::ptrdiff_t>(std::min(most, items_.size()));
    std::vector<Item*> taken(items_.begin(), end);
    items_.erase(items_.begin(), end);
    return taken;
  }

  void close() {
    const std::scoped_lock lock(mutex_);
    closed_ = true;
    filled_.notify_all();
  }

  std::size_t size() const {
    const std::scoped_lock lock(mutex_);
    return items_.size();
  }

 private:
  bool push(Item& item) {
    {
      const std::scoped_lock lock(mutex_);
      if (closed_ || items_.size() >= capacity_) return false;
      items_.push_back(&item);
    }
    filled_.notify_one();
    return true;
  }

  std::size_t capacity_;
  mutable std::mutex mutex_;
  std::condition_variable filled_;
  std::deque<Item*> items_;
  bool closed_ = false;
};

template <class Item>
void wake_errands(const std::vector<Item*>& done) {
  std::vector<Sleeper> sleepers;
  sleepers.reserve(done.size());
  for (const Errand* errand : done) sleepers.push_back(errand->sleeper);
  wake_all(std::move(sleepers));
}

}  // namespace orderonce
