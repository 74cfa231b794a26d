#include "core/workers.hpp"

namespace orderonce {

Workers::Workers(std::size_t threads, std::size_t queue_capacity)
    : crew_({threads, queue_capacity, 1}, [](const std::vector<Work*>& taken) { serve(*taken.front()); }) {}

Task<Result<void>> Workers::run(std::function<void()> work, Priority priority) {
  Work errand{.run = std::move(work)};
  errand.priority = priority;
  if (!co_await crew_.submit(errand)) co_return fail(Code::unavailable, "the server is overloaded");
  if (errand.thrown) std::rethrow_exception(errand.thrown);
  co_return {};
}

void Workers::serve(Work& work) {
  try {
    work.run();
  } catch (...) {
    work.thrown = std::current_exception();
  }
  work.sleeper.wake();
}

}  // namespace orderonce
