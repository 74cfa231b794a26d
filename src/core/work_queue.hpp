#pragma once

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <vector>

#include "core/loop.hpp"

namespace orderonce {

// A caller's new `request` is refused under overload. A `duty` never is, and goes first: it finishes what was begun,
// or is a job's step, so there are only as many as were let in.
enum class Priority : std::uint8_t { request, duty };

// Work that a coroutine hands to a thread which may block. It lives in the coroutine's frame.
struct Errand {
  Sleeper sleeper;
  Priority priority = Priority::request;
  Tick queued_at;
  std::size_t taken_before = 0;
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

  // Blocks for the next errands. Empty once the queue is closed and drained.
  std::vector<Item*> take(std::size_t most) {
    std::unique_lock lock(mutex_);
    filled_.wait(lock, [&] { return closed_ || !duties_.empty() || !requests_.empty(); });
    std::vector<Item*> taken;
    for (std::deque<Item*>* line : {&duties_, &requests_}) {
      const auto end = line->begin() + static_cast<std::ptrdiff_t>(std::min(most - taken.size(), line->size()));
      taken.insert(taken.end(), line->begin(), end);
      if (line == &requests_) requests_taken_ += static_cast<std::size_t>(end - line->begin());
      line->erase(line->begin(), end);
    }
    return taken;
  }

  void close() {
    const std::scoped_lock lock(mutex_);
    closed_ = true;
    filled_.notify_all();
  }

  std::size_t size() const {
    const std::scoped_lock lock(mutex_);
    return duties_.size() + requests_.size();
  }

 private:
  // A burst, or a short stall of the threads, is no overload.
  static constexpr std::size_t kShortLine = 512;
  static constexpr Millis kShortWait = 1s;
  static constexpr Millis kLongestFairWait = 2s;

  // A longer line serves nobody more, and only makes each wait longer. Its pace is that since its first one came.
  bool has_room(Tick time) const {
    if (requests_.size() >= capacity_) return false;
    if (requests_.size() < kShortLine) return true;
    const Item& first = *requests_.front();
    const Tick::duration waited = time - first.queued_at;
    const auto taken = static_cast<std::int64_t>(requests_taken_ - first.taken_before);
    return waited < kShortWait || waited * std::ssize(requests_) < kLongestFairWait * taken;
  }

  bool push(Item& item) {
    {
      const std::scoped_lock lock(mutex_);
      const bool is_duty = item.priority == Priority::duty;
      if (closed_ || !(is_duty || has_room(item.queued_at))) return false;
      item.taken_before = requests_taken_;
      (is_duty ? duties_ : requests_).push_back(&item);
    }
    filled_.notify_one();
    return true;
  }

  std::size_t capacity_;
  mutable std::mutex mutex_;
  std::condition_variable filled_;
  std::deque<Item*> duties_;
  std::deque<Item*> requests_;
  std::size_t requests_taken_ = 0;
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
