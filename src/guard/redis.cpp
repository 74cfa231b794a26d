#include "guard/redis.hpp"

#include <hiredis/hiredis.h>

#include "core/log.hpp"
#include "core/text.hpp"

namespace orderonce::embedded {
extern const std::string_view kRedisScript;
}

namespace orderonce::guard {
namespace {

constexpr std::uint16_t kDefaultPort = 6379;
// Redis serves nobody else during a call, and takes about a millisecond for this many.
constexpr std::size_t kStepsPerCall = 256;
constexpr std::size_t kQueueCapacity = 20'000;
// Together these take a silent or slow Redis off the path within a second.
constexpr timeval kTimeout{.tv_sec = 0, .tv_usec = 400'000};
constexpr Millis kSlow = 80ms;
constexpr int kSlowCallsToGo = 2;
constexpr int kQuickCallsToReturn = 3;

struct RedisError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

std::string_view text_of(const redisReply& reply) { return {reply.str, reply.len}; }

}  // namespace

std::optional<RedisSettings> RedisSettings::read(Settings& settings) {
  const auto address = settings.optional_text("redis");
  const auto password = settings.optional_text("redis_password");
  if (!address) return std::nullopt;
  auto url = parse_server_url(*address, kDefaultPort);
  if (!url || url->scheme != "redis" || url->hosts.size() != 1 || (!url->path.empty() && !parse_integer(url->path))) {
    settings.reject("redis",
                    "must look like redis://host:6379, redis://:password@host or redis://user:password@host/0");
  }
  // redis://password@host, as redis-cli reads it.
  if (url->password.empty() && !password) std::swap(url->user, url->password);
  if (password) url->password = *password;
  return RedisSettings{*url};
}

Redis::Redis(RedisSettings settings, std::string prefix)
    : settings_(std::move(settings)),
      prefix_(std::move(prefix)),
      connection_(nullptr, redisFree),
      up_gauge_(metrics::gauge("orderonce_redis_up", "1 while Redis is in use, 0 while the database guards alone")),
      queue_(kQueueCapacity),
      thread_([this] { serve(); }) {
  up_gauge_.Set(1);
}

Redis::~Redis() {
  queue_.close();
  thread_.join();
}

std::string Redis::key(char kind, std::string_view name) const {
  if (name.empty()) return {};
  std::string full = prefix_;
  full.append({kind, ':'}).append(name);
  return full;
}

Task<std::optional<std::string>> Redis::run(Step step) {
  Request request{.step = std::move(step)};
  if (is_up_) co_await queue_.submit(request);
  co_return std::move(request.result);
}

Task<> Redis::probe() {
  Request request{.step = {"count", {key('n', "probe")}, {"", "1", "1000"}}, .is_probe = true};
  co_await queue_.submit(request);
}

std::string Redis::last_failure() const {
  const std::scoped_lock lock(failure_mutex_);
  return last_failure_;
}

void Redis::serve() {
  for (auto taken = queue_.take(kStepsPerCall); !taken.empty(); taken = queue_.take(kStepsPerCall)) {
    std::vector<Request*> wanted = taken;
    std::erase_if(wanted, [&](const Request* request) { return !is_up_ && !request->is_probe; });
    try {
      if (!wanted.empty()) exchange(std::move(wanted));
    } catch (const RedisError& error) {
      connection_.reset();
      take_off_path(error.what());
    }
    wake_errands(taken);
  }
}

void Redis::exchange(std::vector<Request*> requests) {
  if (!connection_) connect();
  const Tick start = tick();
  const std::size_t kept = std::erase_if(requests, [&](Request* request) {
    const Step& step = request->step;
    if (step.name != kKeep) return false;
    enqueue({"SET", step.keys[0], step.values[0], "PX", step.values[1]});
    request->result = "";
    return true;
  });
  std::vector<std::string_view> words;
  const std::string key_count = std::to_string(1 + (requests.size() * 3));
  if (!requests.empty()) enqueue(words = script_call(requests, key_count));
  for (std::size_t i = 0; i < kept; ++i) next_reply("SET");
  if (!requests.empty()) take_results(requests, std::move(words));
  note_round_trip(tick() - start);
}

std::vector<std::string_view> Redis::script_call(const std::vector<Request*>& requests,
                                                 std::string_view key_count) const {
  std::vector<std::string_view> words{"EVALSHA", script_hash_, key_count, prefix_};
  for (const Request* request : requests) {
    for (const std::string& name : request->step.keys) words.emplace_back(name.empty() ? prefix_ : name);
  }
  for (const Request* request : requests) {
    words.push_back(request->step.name);
    words.insert(words.end(), request->step.values.begin(), request->step.values.end());
  }

  return words;
}

void Redis::take_results(const std::vector<Request*>& requests, std::vector<std::string_view> words) {
  Reply reply = next_reply(words.front());
  if (!reply) {
    words[0] = "EVAL";
    words[1] = embedded::kRedisScript;
    reply = command(words);
  }
  if (!reply || reply->type != REDIS_REPLY_ARRAY || reply->elements != requests.size()) {
    throw RedisError("the script's answer has the wrong form");
  }
  for (std::size_t i = 0; i < requests.size(); ++i) requests[i]->result = text_of(*reply->element[i]);
}

void Redis::connect() {
  const ServerUrl& url = settings_.url;
  connection_.reset(redisConnectWithTimeout(url.hosts.front().host.c_str(), url.hosts.front().port, kTimeout));
  if (!connection_) throw RedisError("out of memory");
  if (connection_->err != 0) throw RedisError(connection_->errstr);
  redisSetTimeout(connection_.get(), kTimeout);
  if (!url.user.empty()) {
    command({"AUTH", url.user, url.password});
  } else if (!url.password.empty()) {
    command({"AUTH", url.password});
  }
  if (!url.path.empty()) command({"SELECT", url.path});
  if (const Reply loaded = command({"SCRIPT", "LOAD", embedded::kRedisScript})) script_hash_ = text_of(*loaded);
}

// It is sent when a reply is waited for.
void Redis::enqueue(const std::vector<std::string_view>& words) {
  std::vector<const char*> starts;
  std::vector<std::size_t> sizes;
  starts.reserve(words.size());
  sizes.reserve(words.size());
  for (const std::string_view word : words) {
    starts.push_back(word.begin());
    sizes.push_back(word.size());
  }
  if (redisAppendCommandArgv(connection_.get(), static_cast<int>(words.size()), starts.data(), sizes.data()) !=
      REDIS_OK) {
    throw RedisError(connection_->errstr);
  }
}

Redis::Reply Redis::command(const std::vector<std::string_view>& words) {
  enqueue(words);
  return next_reply(words.front());
}

// Null if Redis has forgotten the script.
Redis::Reply Redis::next_reply(std::string_view command) {
  void* answer = nullptr;
  redisGetReply(connection_.get(), &answer);
  Reply reply(static_cast<redisReply*>(answer), freeReplyObject);
  if (!reply) throw RedisError(errno == EAGAIN ? "it did not answer in time" : connection_->errstr);
  if (reply->type != REDIS_REPLY_ERROR) return reply;
  if (text_of(*reply).starts_with("NOSCRIPT")) return {nullptr, freeReplyObject};
  // A server that does not know a command quotes its arguments, which here may be the password.
  const bool may_quote = command == "AUTH" && text_of(*reply).contains("unknown command");
  throw RedisError(may_quote ? "it does not take AUTH" : std::string(text_of(*reply)));
}

void Redis::note_round_trip(Tick::duration time) {
  if (time > kSlow) {
    quick_in_a_row_ = 0;
    if (++slow_in_a_row_ >= kSlowCallsToGo) take_off_path("it is slow");
    return;
  }
  slow_in_a_row_ = 0;
  if (is_up_ || ++quick_in_a_row_ < kQuickCallsToReturn) return;
  is_up_ = true;
  up_gauge_.Set(1);
  log::info("redis_up");
}

void Redis::take_off_path(const std::string& cause) {
  quick_in_a_row_ = 0;
  if (const std::scoped_lock lock(failure_mutex_); is_up_) last_failure_ = cause;
  up_gauge_.Set(0);
  if (is_up_.exchange(false)) log::warning("redis_down", {{"cause", cause}});
}

}  // namespace orderonce::guard
