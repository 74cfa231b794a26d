#include <gtest/gtest.h>

#include "core/simulator.hpp"
#include "http/stream.hpp"
#include "store/sqlite.hpp"
#include "store/store.hpp"

namespace orderonce::store {
namespace {

// As a coarse clock looks to whoever reads it twice in a row.
struct StoppedClock final : Simulator {
  StoppedClock() { simulator = this; }
  ~StoppedClock() override { simulator = nullptr; }

  std::chrono::system_clock::time_point calendar_time() override { return {}; }
  Tick steady_time() override { return Tick(1h); }
  void fill_at_random(std::span<char> /*bytes*/) override {}
  std::int64_t draw_id() override { return 1; }
  void run_aside(std::move_only_function<void()> /*work*/) override {}
  void run_until(const std::function<bool()>& /*is_done*/) override {}
};

TEST(Writer, ACommandThatFindsTheDatabaseDownAtTheInstantItCameIsNoSuccess) {
  struct Nothing final : Command {
    void decide(Batch& /*batch*/) override {}
  } command;
  const auto database = open_sqlite("/no such folder/orderonce.db");
  http::EventLoops loops(1);
  Store store(*database);
  const StoppedClock clock;
  const Result<void> outcome = run_blocking(loops.at(0), store.commit(command));
  ASSERT_FALSE(outcome);
  EXPECT_EQ(outcome.error().code, Code::unavailable);
}

}  // namespace
}  // namespace orderonce::store
