#pragma once

#include <coroutine>
#include <exception>
#include <optional>
#include <utility>

namespace orderonce {
namespace detail {

template <class Value>
struct Returned {
  std::optional<Value> value;
  void return_value(Value returned) { value.emplace(std::move(returned)); }
  Value take() { return std::move(*value); }  // NOLINT(bugprone-unchecked-optional-access): set by co_return
};

template <>
struct Returned<void> {
  void return_void() {}
  void take() {}
};

}  // namespace detail

// A coroutine that starts when it is awaited. It stands in for Asio's, whose header would cost every file of rules
// and routes many seconds to compile. References passed to one must last until it has been awaited.
template <class Value = void>
class [[nodiscard]] Task {
 public:
  struct promise_type : detail::Returned<Value> {  // NOLINT(readability-identifier-naming): named by the language
    struct ResumeCaller : std::suspend_always {
      std::coroutine_handle<> await_suspend(std::coroutine_handle<promise_type> done) const noexcept {
        return done.promise().caller;
      }
    };

    Task get_return_object() { return Task(std::coroutine_handle<promise_type>::from_promise(*this)); }
    std::suspend_always initial_suspend() noexcept { return {}; }
    ResumeCaller final_suspend() noexcept { return {}; }
    void unhandled_exception() { thrown = std::current_exception(); }

    std::coroutine_handle<> caller = std::noop_coroutine();
    std::exception_ptr thrown;
  };

  Task(Task&& other) noexcept : frame_(std::exchange(other.frame_, {})) {}
  Task& operator=(Task&&) = delete;
  ~Task() {
    if (frame_) frame_.destroy();
  }

  bool await_ready() const noexcept { return false; }
  // Most tasks end without waiting. Handing control to one and back would be a tail call only in optimised builds, and
  // in others a long loop of them would use up the stack.
  bool await_suspend(std::coroutine_handle<> caller) noexcept {
    frame_.resume();
    frame_.promise().caller = caller;
    return !frame_.done();
  }
  Value await_resume() {
    if (frame_.promise().thrown) std::rethrow_exception(frame_.promise().thrown);
    return frame_.promise().take();
  }

 private:
  explicit Task(std::coroutine_handle<promise_type> frame) : frame_(frame) {}

  std::coroutine_handle<promise_type> frame_;
};

}  // namespace orderonce
