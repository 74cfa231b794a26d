#include "core/log.hpp"

#include <atomic>
#include <condition_variable>
#include <cstdio>
#include <mutex>
#include <thread>
#include <utility>

#include "core/json_writer.hpp"

namespace orderonce::log {
namespace {

std::string format_line(Level level, std::string_view event, std::initializer_list<Field> fields) {
  json::Writer line = json::object();
  line.field("time", now()).field("level", level).field("event", event);
  for (const auto& [name, value] : fields) {
    if (const auto* number = std::get_if<std::int64_t>(&value)) line.field(name, *number);
    if (const auto* text = std::get_if<std::string_view>(&value); text != nullptr && !text->empty()) {
      line.field(name, *text);
    }
  }
  return line.end_object().take() + '\n';
}

// Lines wait here for a thread of their own: a write or a wake-up for each line would cost more than the order.
class Backlog {
 public:
  Backlog() = default;
  Backlog(const Backlog&) = delete;
  Backlog& operator=(const Backlog&) = delete;
  ~Backlog() {
    printer_.request_stop();
    printer_.join();
    print();
  }

  void add(std::string_view line) {
    const std::scoped_lock lock(lines_mutex_);
    if (lines_.size() < kMaxBytes) {
      lines_ += line;
    } else {
      ++dropped_;
    }
  }

  void print() {
    const std::scoped_lock in_order(print_mutex_);
    std::unique_lock lock(lines_mutex_);
    printing_.swap(lines_);
    const std::int64_t dropped = std::exchange(dropped_, 0);
    lock.unlock();
    if (dropped > 0) printing_ += format_line(Level::warning, "log_lines_dropped", {{"count", dropped}});
    static_cast<void>(std::fwrite(printing_.data(), 1, printing_.size(), stderr));
    printing_.clear();
  }

 private:
  static constexpr std::size_t kMaxBytes = 8 << 20;

  void print_regularly(const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any pause;
    while (!pause.wait_for(lock, stop, 100ms, [&] { return stop.stop_requested(); })) print();
  }

  std::mutex print_mutex_;
  std::string printing_;  // takes turns with `lines_`, so that neither has to grow again
  std::mutex lines_mutex_;
  std::string lines_;
  std::int64_t dropped_ = 0;
  std::jthread printer_{[this](const std::stop_token& stop) { print_regularly(stop); }};
};

Backlog& backlog() {
  static Backlog instance;
  return instance;
}

std::atomic<Level> least_level = Level::info;

}  // namespace

void set_level(Level least) { least_level = least; }

void write(Level level, std::string_view event, std::initializer_list<Field> fields) {
  if (level >= least_level) backlog().add(format_line(level, event, fields));
}

void flush() { backlog().print(); }

}  // namespace orderonce::log
