#pragma once

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>

#include <atomic>
#include <thread>

#include "core/loop.hpp"

namespace orderonce::http {

class AsioLoop final : public Loop {
 public:
  AsioLoop();
  AsioLoop(const AsioLoop&) = delete;
  AsioLoop& operator=(const AsioLoop&) = delete;
  ~AsioLoop() override;

  void post(std::move_only_function<void()> work) override;
  std::unique_ptr<Timer> after(Millis delay, std::move_only_function<void()> work) override;

  static boost::asio::io_context& context_of(Loop& loop) { return dynamic_cast<AsioLoop&>(loop).context_; }

 private:
  boost::asio::io_context context_{1};
  boost::asio::executor_work_guard<boost::asio::io_context::executor_type> busy_{context_.get_executor()};
  std::atomic<int> posting_ = 0;
  std::thread thread_;
};

}  // namespace orderonce::http
