#pragma once

#include <functional>

#include "core/crew.hpp"
#include "core/result.hpp"

namespace orderonce {

// Threads for work that blocks or computes for long, so that the loops go on serving.
class Workers {
 public:
  Workers(std::size_t threads, std::size_t queue_capacity);

  // `unavailable` when too much is waiting. What `work` throws is thrown here.
  Task<Result<void>> run(std::function<void()> work, Priority priority = Priority::request);

 private:
  struct Work : Errand {
    std::function<void()> run;
    std::exception_ptr thrown;
  };

  static void serve(Work& work);

  Crew<Work> crew_;
};

}  // namespace orderonce
