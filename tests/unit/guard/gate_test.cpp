#include <gtest/gtest.h>

#include "core/ids.hpp"
#include "guard/redis_gate.hpp"
#include "http/stream.hpp"
#include "support/servers.hpp"

namespace orderonce::guard {
namespace {

Redis open_redis() { return {{test_server("TEST_REDIS_URL")}, "orderonce:" + format_id(new_id()) + ':'}; }

// Brings Redis back if a stall of the machine has taken it off the path.
Task<std::string> run_step(Redis& redis, Redis::Step step) {
  for (int tries = 0; tries < 100; ++tries) {
    if (auto result = co_await redis.run(step)) co_return *result;
    co_await redis.probe();
  }
  co_return "Redis is down";
}

TEST(RedisScript, AClaimAndALockAreReleasedOnlyByTheirOwner) {
  http::EventLoops loops(1);
  Redis redis = open_redis();
  const auto step = [&](std::string_view name, const char* key, const char* owner, const char* value) {
    return run_blocking(
        loops.at(0),
        run_step(redis, {name, {"", redis.key('k', key), redis.key('l', "purchase")}, {owner, value, "600000"}}));
  };
  EXPECT_EQ(step("admit", "tab 1", "o1", "0"), "go");
  EXPECT_EQ(step("admit", "tab 1", "o2", "0"), "claimed");
  EXPECT_EQ(step("admit", "tab 2", "o3", "0"), "locked");

  step("release", "tab 1", "o2", "");
  EXPECT_EQ(step("admit", "tab 1", "o2", "0"), "claimed");
  EXPECT_EQ(step("admit", "tab 2", "o3", "0"), "locked");

  run_blocking(loops.at(0), run_step(redis, {Redis::kKeep, {redis.key('k', "tab 1")}, {"a reply", "600000"}}));
  EXPECT_EQ(step("admit", "tab 1", "o2", "0"), "a reply");
  EXPECT_EQ(step("admit", "tab 2", "o3", "0"), "go");

  EXPECT_EQ(step("admit", "tab 3", "o4", "0"), "locked");
  step("release", "tab 2", "o3", "");
  EXPECT_EQ(step("admit", "tab 3", "o4", "0"), "go");
}

TEST(MemoryGate, ARepeatWaitsForTheAnswerAndARefusalFreesTheKey) {
  http::EventLoops loops(1);
  const auto gate = make_memory_gate();
  const Ticket ticket{.key = "key"};
  std::vector<std::string> seen;
  const auto request = [&](std::shared_ptr<const Answer> answer) -> Task<> {
    Verdict verdict = co_await gate->admit(ticket);
    seen.push_back(verdict.answer ? verdict.answer->reply.body : "went on");
    co_await sleep_for(0ms);
    verdict.claim.finish(answer);
  };
  const auto first_and_repeat = [&](std::shared_ptr<const Answer> answer) -> Task<bool> {
    std::vector<Task<>> requests;
    requests.push_back(request(std::move(answer)));
    requests.push_back(request(nullptr));
    co_await run_together(std::move(requests));
    co_return true;
  };
  run_blocking(loops.at(0), first_and_repeat(nullptr));
  run_blocking(loops.at(0), first_and_repeat(std::make_shared<Answer>(Answer{.reply = {.body = "the order"}})));
  EXPECT_EQ(seen, (std::vector<std::string>{"went on", "went on", "went on", "the order"}));
}

}  // namespace
}  // namespace orderonce::guard
