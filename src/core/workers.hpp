#pragma once

#include <functional>
#include <thread>
#include <vector>

#include "core/result.hpp"
#include "core/work_queue.hpp"

namespace orderonce {

// Threads for work that blocks or computes for long, so that the loops go on serving.
class Workers {
 public:
  Workers(std::size_t threads, std::size_t queue_capacity);
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  ~Workers();

  // `unavailable` when too much is waiting. What `work` throws is thrown here.
  Task<Result<void>> run(std::function<void()> work);

 private:
  struct Work : Errand {
    std::function<void()> run;
    std::exception_ptr thrown;
  };

  void serve();

  WorkQueue<Work> queue_;
  std::vector<std::thread> threads_;
};

}  // namespace orderonce
