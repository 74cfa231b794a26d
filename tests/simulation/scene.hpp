#pragma once

#include <list>

#include "cluster.hpp"
#include "core/json.hpp"
#include "http/client.hpp"
#include "http/server.hpp"

namespace orderonce::sim {

// A moment of the run: `step` says what came first, and `time` how long ago it was.
struct Moment {
  std::uint64_t step = 0;
  Instant time;
};

// What one try at a call was told.
struct Reply {
  Moment sent;
  int status = 0;       // zero: nothing came
  std::string outcome;  // the problem's code, the notice's result, "done" or "replayed"
  std::string body;
  json::Value json;

  bool is_success() const { return status / 100 == 2; }
  // Whether the caller has yet to learn what came of the call, and so tries again.
  bool is_open() const;
  bool is_refusal() const { return status != 0 && !is_success() && (!is_open() || outcome == "rate_limited"); }
  const std::string& text(std::string_view member) const;
};

// Empty, or zero, for a member that is missing or null.
const std::string& text_of(const json::Value& object, std::string_view member);
std::int64_t number_of(const json::Value& object, std::string_view member);
std::span<const json::Value> items_of(const json::Value& object, std::string_view member);

// A request, which may be sent any number of times, at any time.
struct Call {
  std::string_view kind;
  http::Request request;
  std::function<void(http::Request&)> on_try;
  std::function<void(const Reply&)> judge;
  // True if its key is kept for as long as it may be sent, so that after one success every try must get that reply.
  bool must_replay = false;

  std::string first_success;
  std::uint64_t succeeded_at = 0;
};
using SharedCall = std::shared_ptr<Call>;

// The people and programs around the nodes. Each story is a coroutine, which makes calls and judges their replies.
class Scene {
 public:
  Scene(World& given_world, const Plan& given_plan);
  Scene(const Scene&) = delete;
  Scene& operator=(const Scene&) = delete;
  virtual ~Scene() = default;

  // For `Cluster`.
  virtual std::string settings() const = 0;
  virtual Task<> prepare() { co_return; }
  virtual Task<> next_story() = 0;
  // With the faults over and all stories told: what the nodes still owe, or nothing.
  virtual Task<std::string> unfinished_work() = 0;
  virtual Task<> check_the_end() = 0;

  void begin(Task<> story);
  int stories_running() const { return stories_running_; }
  std::int64_t operations() const { return operations_; }
  Moment moment() const { return {world.step(), world.true_time()}; }

  // Tries until the outcome is known, at times with several copies at once. Returns a success if there was one.
  Task<Reply> perform(SharedCall call);
  // Also keeps it for `echo`.
  Task<Reply> perform_and_keep(SharedCall call);
  // Sends an earlier call again.
  Task<> echo();
  Task<Reply> as_operator(std::string_view kind, std::string method, std::string target, std::string body = {});
  // Pauses end on a common beat, so that requests meet in batches and races.
  Task<> pause(Millis least, Millis most);

  World& world;
  const Plan& plan;
  Report& report = world.report;

 protected:
  // Serves `kPeerPort`.
  void start_peer(std::function<Task<http::Response>(const http::Request&)> answer);
  // For the destructor of each scene, since its stories and its peer use its members.
  void end();

 private:
  Task<> tell(Task<> story);
  Task<> insist(Call& call, Reply& known);
  Task<Reply> try_once(Call& call);
  Task<> serve_peer(http::Exchange& exchange);
  void check_replay(Call& call, const Reply& reply);

  std::deque<http::Client> clients_;  // each node's public listener, then its admin listener
  std::vector<SharedCall> kept_;
  std::int64_t operations_ = 0;
  int stories_running_ = 0;
  bool has_ended_ = false;
  http::EventLoops loops_{1};
  std::function<Task<http::Response>(const http::Request&)> answer_;
  std::optional<http::Server> peer_;
  TaskGroup stories_;
};

http::Request request_with(std::string_view credential, std::string method, std::string target, std::string body = {});

std::unique_ptr<Scene> make_shop_scene(World& world, const Plan& plan, DatabaseServer& database);
std::unique_ptr<Scene> make_gateway_scene(World& world, const Plan& plan);

}  // namespace orderonce::sim
