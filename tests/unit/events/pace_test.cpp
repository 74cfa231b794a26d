#include "events/pace.hpp"

#include <gtest/gtest.h>

namespace orderonce::events {
namespace {

using Kind = Outcome::Kind;

constexpr Tick kStart = Tick() + 1h;

TEST(Backoff, DoublesFromTwoSecondsToTenMinutes) {
  EXPECT_EQ(backoff(1, 0), 2s);
  EXPECT_EQ(backoff(1, 199), 1602ms);
  EXPECT_EQ(backoff(4, 0), 16s);
  EXPECT_EQ(backoff(10, 0), 10min);
  EXPECT_EQ(backoff(1'000'000, 0), 10min);
}

TEST(Pace, AFewFailuresSlowNothing) {
  Pace pace;
  for (int i = 0; i < 100; ++i) {
    pace.note({i % 2 == 0 ? Kind::refused : Kind::unanswered}, kStart);
    if (i % 5 == 0) pace.note({}, kStart);
    EXPECT_EQ(pace.calls(16, kStart), 16U);
  }
}

TEST(Pace, ADeadReceiverIsProbedWithOneEventAtLeastEveryFiveSeconds) {
  Pace pace;
  Tick time = kStart;
  for (const Millis pause : {250ms, 500ms, 1000ms, 2000ms, 4000ms, 5000ms, 5000ms}) {
    for (int call = 0; call < 16; ++call) pace.note({Kind::unreachable}, time);
    EXPECT_EQ(pace.calls(16, time + pause - 1ms), 0U);
    EXPECT_EQ(pace.calls(16, time += pause), 1U);
    EXPECT_EQ(pace.events_in_call(1000), 1U);
  }
  pace.note({}, time);
  EXPECT_EQ(pace.calls(16, time), 16U);
  EXPECT_EQ(pace.events_in_call(1000), 1000U);
}

TEST(Pace, AReceiverThatRefusesEverythingIsSlowedButNotStopped) {
  Pace pace;
  for (int i = 0; i < 1000; ++i) pace.note({Kind::refused}, kStart);
  EXPECT_EQ(pace.calls(16, kStart), 0U);
  EXPECT_EQ(pace.calls(16, kStart + 250ms), 16U);
}

TEST(Pace, RetryAfterOutlastsTheSuccessOfAnotherCall) {
  Pace pace;
  pace.note({.kind = Kind::unanswered, .retry_after = 30s}, kStart);
  pace.note({}, kStart);
  EXPECT_EQ(pace.calls(16, kStart + 29s), 0U);
  EXPECT_EQ(pace.calls(16, kStart + 30s), 16U);
}

}  // namespace
}  // namespace orderonce::events
