#include "core/loop.hpp"

#include <algorithm>
#include <stdexcept>

#include "core/log.hpp"
#include "core/simulator.hpp"

namespace orderonce {
namespace {

thread_local Loop* current_loop = nullptr;

// A coroutine that starts at once and frees itself.
struct Detached {
  struct promise_type {  // NOLINT(readability-identifier-naming): named by the language
    Detached get_return_object() { return {}; }
    std::suspend_never initial_suspend() noexcept { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { std::terminate(); }
  };
};

Detached detach(Task<> task, std::function<void()> ended) {
  try {
    // Moved here so that its frame, with all that it owns, is gone before anyone learns that it has ended.
    Task<> running = std::move(task);
    co_await running;
  } catch (const std::exception& error) {
    log::error("task_failed", {{"cause", error.what()}});
  }
  ended();
}

}  // namespace

Loop& Loop::current() {
  if (current_loop == nullptr) throw std::logic_error("a coroutine ran outside a loop");
  return *current_loop;
}

void Loop::become_current() { current_loop = this; }

void Sleeper::wake() const {
  loop->post([frame = frame] { frame.resume(); });
}

void wake_all(std::vector<Sleeper> sleepers) {
  while (!sleepers.empty()) {
    Loop* loop = sleepers.front().loop;
    std::vector<std::coroutine_handle<>> frames;
    std::erase_if(sleepers, [&](const Sleeper& sleeper) {
      if (sleeper.loop == loop) frames.push_back(sleeper.frame);
      return sleeper.loop == loop;
    });
    loop->post([frames = std::move(frames)] {
      for (const auto frame : frames) frame.resume();
    });
  }
}

struct Signal::Waiting {
  Signal& signal;
  std::optional<Millis> timeout;
  std::unique_ptr<Loop::Timer> timer;

  bool await_ready() const { return false; }

  bool await_suspend(std::coroutine_handle<> frame) {
    const std::scoped_lock lock(signal.mutex_);
    if (signal.fired_) return false;
    signal.sleepers_.push_back({&Loop::current(), frame});
    if (timeout) timer = Loop::current().after(*timeout, [this, frame] { give_up(frame); });
    return true;
  }

  void await_resume() const {}

  // Whoever takes a sleeper off the list is the one to wake it.
  void give_up(std::coroutine_handle<> frame) const {
    std::unique_lock lock(signal.mutex_);
    const auto taken = std::erase_if(signal.sleepers_, [&](const Sleeper& other) { return other.frame == frame; });
    lock.unlock();
    if (taken > 0) frame.resume();
  }
};

void Signal::fire() {
  std::unique_lock lock(mutex_);
  fired_ = true;
  auto sleepers = std::exchange(sleepers_, {});
  lock.unlock();
  wake_all(std::move(sleepers));
}

bool Signal::fired() const {
  const std::scoped_lock lock(mutex_);
  return fired_;
}

Task<> Signal::wait() { co_await Waiting{.signal = *this}; }

Task<bool> Signal::wait_for(Millis timeout) {
  co_await Waiting{.signal = *this, .timeout = timeout};
  co_return fired();
}

Task<> sleep_for(Millis delay) {
  Signal never;
  co_await never.wait_for(delay);
}

Task<> run_together(std::vector<Task<>> tasks) {
  std::size_t running = tasks.size();
  if (running == 0) co_return;
  Signal all_ended;
  for (Task<>& task : tasks) {
    detach(std::move(task), [&] {
      if (--running == 0) all_ended.fire();
    });
  }
  co_await all_ended.wait();
}

void TaskGroup::start(Task<> task) {
  count(+1);
  detach(std::move(task), [this] { count(-1); });
}

void TaskGroup::start_on(Loop& loop, Task<> task) {
  count(+1);
  loop.post([this, task = std::move(task)]() mutable { detach(std::move(task), [this] { count(-1); }); });
}

void TaskGroup::join() {
  if (simulator != nullptr) simulator->run_until([&] { return running_ == 0; });
  std::unique_lock lock(mutex_);
  idle_.wait(lock, [&] { return running_ == 0; });
}

bool TaskGroup::join_for(Millis timeout) {
  if (simulator != nullptr) {
    simulator->run_until([&, deadline = tick() + timeout] { return running_ == 0 || tick() >= deadline; });
    return running_ == 0;
  }
  std::unique_lock lock(mutex_);
  return idle_.wait_for(lock, timeout, [&] { return running_ == 0; });
}

void TaskGroup::count(int change) {
  const std::scoped_lock lock(mutex_);
  running_ += change;
  if (running_ == 0) idle_.notify_all();
}

}  // namespace orderonce
