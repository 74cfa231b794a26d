#include "core/workers.hpp"

namespace orderonce {

Workers::Workers(std::size_t threads, std::size_t queue_capacity) : queue_(queue_capacity) {
  while (threads_.size() < threads) threads_.emplace_back([this] { serve(); });
}

Workers::~Workers() {
  queue_.close();
  for (std::thread& thread : threads_) thread.join();
}

Task<Result<void>> Workers::run(std::function<void()> work) {
  Work errand{.run = std::move(work)};
  if (!co_await queue_.submit(errand)) co_return fail(Code::unavailable, "the server is overloaded");
  if (errand.thrown) std::rethrow_exception(errand.thrown);
  co_return {};
}

void Workers::serve() {
  for (auto taken = queue_.take(1); !taken.empty(); taken = queue_.take(1)) {
    try {
      taken.front()->run();
    } catch (...) {
      taken.front()->thrown = std::current_exception();
    }
    taken.front()->sleeper.wake();
  }
}

}  // namespace orderonce
