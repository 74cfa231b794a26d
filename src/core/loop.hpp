#pragma once

#include <condition_variable>
#include <coroutine>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "core/task.hpp"
#include "core/time.hpp"

namespace orderonce {

// One thread that runs coroutines. A coroutine stays on the loop where it started, and never blocks it.
class Loop {
 public:
  // Destroy it, on its loop, to cancel it.
  struct Timer {
    virtual ~Timer() = default;
  };

  virtual ~Loop() = default;

  // From any thread.
  virtual void post(std::move_only_function<void()> work) = 0;
  // From the loop's own thread.
  [[nodiscard]] virtual std::unique_ptr<Timer> after(Millis delay, std::move_only_function<void()> work) = 0;

  // The loop of the calling thread, which must have one.
  static Loop& current();

 protected:
  void become_current();
};

// A suspended coroutine, which any thread may wake, once.
struct Sleeper {
  Loop* loop = nullptr;
  std::coroutine_handle<> frame;

  void wake() const;
};
// Wakes many with one hand-over for each loop.
void wake_all(std::vector<Sleeper> sleepers);

// Happens once, on any thread, and wakes all who wait for it, then or later.
class Signal {
 public:
  void fire();
  bool fired() const;

  Task<> wait();
  // False if the time ran out first.
  Task<bool> wait_for(Millis timeout);

 private:
  struct Waiting;

  mutable std::mutex mutex_;
  bool fired_ = false;
  std::vector<Sleeper> sleepers_;
};

Task<> sleep_for(Millis delay);

// Runs the tasks side by side on the current loop, until all have ended.
Task<> run_together(std::vector<Task<>> tasks);

// Owns coroutines that nobody awaits. An exception that ends one is logged.
class TaskGroup {
 public:
  TaskGroup() = default;
  TaskGroup(const TaskGroup&) = delete;
  TaskGroup& operator=(const TaskGroup&) = delete;
  ~TaskGroup() { join(); }

  // Runs the task here, up to its first suspension.
  void start(Task<> task);
  void start_on(Loop& loop, Task<> task);
  // Blocks until all have ended, so it is not for a loop's thread.
  void join();
  bool join_for(Millis timeout);

 private:
  void count(int change);

  std::mutex mutex_;
  std::condition_variable idle_;
  int running_ = 0;
};

// Runs a task on a loop and blocks for its result: for commands and tests.
template <class Value>
Value run_blocking(Loop& loop, Task<Value> task) {
  std::optional<Value> result;
  std::exception_ptr thrown;
  const auto run = [&]() -> Task<> {
    try {
      result.emplace(co_await task);
    } catch (...) {
      thrown = std::current_exception();
    }
  };
  TaskGroup group;
  group.start_on(loop, run());
  group.join();
  if (!result) std::rethrow_exception(thrown);
  return std::move(*result);
}

}  // namespace orderonce
