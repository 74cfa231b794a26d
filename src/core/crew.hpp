#pragma once

#include <thread>

#include "core/simulator.hpp"
#include "core/work_queue.hpp"

namespace orderonce {

// A queue with the threads that empty it. Under a `Simulator` it has none, and takes its turns there.
template <class Item>
class Crew {
 public:
  struct Size {
    std::size_t threads;
    std::size_t queue_capacity;
    std::size_t errands_at_once;
  };
  // Must wake the errands' sleepers.
  using Serve = std::function<void(const std::vector<Item*>&)>;

  Crew(Size size, Serve serve) : at_once_(size.errands_at_once), serve_(std::move(serve)), queue_(size.queue_capacity) {
    while (simulator == nullptr && threads_.size() < size.threads) {
      threads_.emplace_back([this] {
        for (auto taken = queue_.take(at_once_); !taken.empty(); taken = queue_.take(at_once_)) serve_(taken);
      });
    }
  }
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  // Finishes what was accepted.
  ~Crew() {
    queue_.close();
    for (std::thread& thread : threads_) thread.join();
    if (simulator != nullptr) simulator->run_until([this] { return !has_turn_; });
  }

  // As `WorkQueue::submit`.
  auto submit(Item& item) {
    if (simulator != nullptr && !has_turn_) ask_for_turn();
    return queue_.submit(item);
  }
  std::size_t queue_depth() const { return queue_.size(); }

 private:
  void ask_for_turn() {
    has_turn_ = true;
    simulator->run_aside([this] {
      if (queue_.size() > 0) serve_(queue_.take(at_once_));
      has_turn_ = false;
      if (queue_.size() > 0) ask_for_turn();
    });
  }

  std::size_t at_once_;
  Serve serve_;
  WorkQueue<Item> queue_;
  std::vector<std::thread> threads_;
  bool has_turn_ = false;
};

}  // namespace orderonce
