#pragma once

#include <array>
#include <atomic>
#include <thread>

#include "core/metrics.hpp"
#include "core/server_url.hpp"
#include "core/settings.hpp"
#include "core/work_queue.hpp"

// NOLINTBEGIN(readability-identifier-naming): named by hiredis
struct redisContext;
struct redisReply;
// NOLINTEND(readability-identifier-naming)

namespace orderonce::guard {

struct RedisSettings {
  ServerUrl url;

  // Nothing if `redis` is not set.
  static std::optional<RedisSettings> read(Settings& settings);
};

// Runs the steps of redis_script.lua. One thread sends all that queued during the last round trip as one call.
// A Redis that is slow, silent, full or read-only is taken off the path, and `probe` brings it back.
class Redis {
 public:
  struct Step {
    std::string_view name;
    std::array<std::string, 3> keys;  // from `key`, or empty
    std::array<std::string, 3> values;
  };

  // The one step that is a plain command, since passing an answer through Lua costs more than storing it.
  // It sets the first key to the first value, for the second value's milliseconds.
  static constexpr std::string_view kKeep = "keep";

  // `prefix` keeps this shop's keys apart from all others.
  Redis(RedisSettings settings, std::string prefix);
  Redis(const Redis&) = delete;
  Redis& operator=(const Redis&) = delete;
  ~Redis();

  std::string key(char kind, std::string_view name) const;
  // Nothing if Redis is off the path, or fails now.
  Task<std::optional<std::string>> run(Step step);
  // Tries a write, also while Redis is off the path. Call it a few times a second.
  Task<> probe();

  bool is_up() const { return is_up_; }
  // Why it was last taken off the path.
  std::string last_failure() const;

 private:
  struct Request : Errand {
    Step step;
    bool is_probe = false;
    std::optional<std::string> result;
  };
  using Reply = std::unique_ptr<redisReply, void (*)(void*)>;

  void serve();
  void exchange(std::vector<Request*> requests);
  std::vector<std::string_view> script_call(const std::vector<Request*>& requests, std::string_view key_count) const;
  void take_results(const std::vector<Request*>& requests, std::vector<std::string_view> words);
  void connect();
  void enqueue(const std::vector<std::string_view>& words);
  Reply next_reply(std::string_view command);
  Reply command(const std::vector<std::string_view>& words);
  void note_round_trip(Tick::duration time);
  void take_off_path(const std::string& cause);

  RedisSettings settings_;
  std::string prefix_;
  std::unique_ptr<redisContext, void (*)(redisContext*)> connection_;
  std::string script_hash_;
  std::atomic<bool> is_up_ = true;
  int slow_in_a_row_ = 0;
  int quick_in_a_row_ = 0;
  mutable std::mutex failure_mutex_;
  std::string last_failure_;
  metrics::Gauge& up_gauge_;
  WorkQueue<Request> queue_;
  std::thread thread_;
};

}  // namespace orderonce::guard
