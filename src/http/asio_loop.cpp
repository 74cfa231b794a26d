#include "http/asio_loop.hpp"

#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>

#include "http/simulated_network.hpp"

namespace orderonce::http {
namespace {

struct AsioTimer : Loop::Timer {
  explicit AsioTimer(boost::asio::io_context& context) : timer(context) {}

  boost::asio::steady_timer timer;
  // Asio cannot recall a handler that is already due, so the handler looks here for whether it is still wanted.
  std::shared_ptr<std::move_only_function<void()>> work;
};

}  // namespace

AsioLoop::AsioLoop()
    : thread_([this] {
        become_current();
        context_.run();
      }) {}

AsioLoop::~AsioLoop() {
  context_.stop();
  thread_.join();
  // Work can run, and lead to this loop's end, before the thread that posted it has let go of the context.
  while (posting_ > 0) std::this_thread::yield();
}

void AsioLoop::post(std::move_only_function<void()> work) {
  ++posting_;
  boost::asio::post(context_, std::move(work));
  --posting_;
}

std::unique_ptr<Loop::Timer> AsioLoop::after(Millis delay, std::move_only_function<void()> work) {
  auto timer = std::make_unique<AsioTimer>(context_);
  timer->work = std::make_shared<std::move_only_function<void()>>(std::move(work));
  timer->timer.expires_after(delay);
  timer->timer.async_wait([wanted = std::weak_ptr(timer->work)](boost::system::error_code /*cancelled*/) {
    if (const auto due = wanted.lock()) (*due)();
  });
  return timer;
}

EventLoops::EventLoops(std::size_t count) {
  while (loops_.size() < count) {
    loops_.push_back(simulated_network == nullptr ? std::make_unique<AsioLoop>() : simulated_network->make_loop());
  }
}

EventLoops::~EventLoops() = default;

}  // namespace orderonce::http
