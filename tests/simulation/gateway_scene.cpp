// Callers, a backend that counts what it did, and an operator who settles unknown outcomes.
#include "core/text.hpp"
#include "scene.hpp"

namespace orderonce::sim {
namespace {

constexpr Millis kRetention = 60s;
constexpr Millis kWindow = 5s;
constexpr Millis kTimeout = 3s;
constexpr std::size_t kLargeAnswer = 40'000;

// A route, and for how long after an answer it must not forward the same deed again.
struct Way {
  std::string_view name;
  Millis hold;
};
constexpr Way kByKey{"by-key", kRetention};
constexpr Way kByContent{"by-content", kWindow};
constexpr Way kByPurchase{"by-purchase", kWindow};

// Something that a caller wants done once. Its number ends its path.
struct Deed {
  const Way* way;
  int done = 0;
  int allowed = 1;
  Instant held_from;  // when the request was sent that was last allowed to be done
  bool is_in_operators_hands = false;
};

class GatewayScene final : public Scene {
 public:
  GatewayScene(World& given_world, const Plan& given_plan) : Scene(given_world, given_plan) {
    start_peer([this](const http::Request& request) { return serve_as_backend(request); });
    report.count("total", "requests forwarded twice", 0);
  }
  GatewayScene(const GatewayScene&) = delete;
  GatewayScene& operator=(const GatewayScene&) = delete;
  ~GatewayScene() override { end(); }

  std::string settings() const override {
    return fmt::format(R"("gateway": {{"upstream": "http://127.0.0.1:{0}", "caller": "header:X-Caller", "lease": "1s",
      "timeout": "{1}ms", "retention": "{2}ms", "route": [
        {{"match": "POST /by-key/{{id}}", "key": "required"}},
        {{"match": "POST /by-content/{{id}}", "key": "content", "window": "{3}ms"}},
        {{"match": "POST /by-purchase/{{id}}", "key": "required", "same_when": ["/item"], "window": "{3}ms"}}]}})",
                       kPeerPort, kTimeout.count(), kRetention.count(), kWindow.count());
  }

  Task<> next_story() override {
    if (world.chance(0.3)) return echo();
    if (world.chance(0.003)) return settle_unknown();
    return want_deed(world.chance(0.6) ? kByKey : world.chance(0.5) ? kByContent : kByPurchase);
  }

  Task<std::string> unfinished_work() override {
    co_await settle_unknown();
    for (const std::string state : {"in_flight", "unknown"}) {
      const Reply list = co_await as_operator("list requests", "GET", "/admin/v1/requests?limit=1&state=" + state);
      if (!items_of(list.json, "data").empty()) co_return "a request is still " + state;
    }
    co_return "";
  }

  Task<> check_the_end() override {
    report.count("total", "requests done by the backend", done_);
    co_return;
  }

 private:
  Deed& deed_at(std::string_view path) { return deeds_.at(parse_integer(path.substr(path.rfind('/') + 1)).value()); }

  Task<> want_deed(const Way& way) {
    const std::string path = fmt::format("/{}/{}", way.name, deeds_.size());
    deeds_.push_back({&way});
    const std::string caller = fmt::format("caller-{}", (deeds_.size() / 8) + world.between(0, 20));
    const SharedCall call = call_for(path, caller, "first");
    if (&way != &kByKey && world.chance(0.4)) begin(repeat_later(call_for(path, caller, "second"), 100ms));
    const Reply reply = co_await perform_and_keep(call);
    if (reply.outcome == "outcome_unknown" && world.chance(0.3)) co_await settle_unknown();
    if (reply.outcome == "outcome_unknown" || world.chance(0.3)) co_await repeat_later(call, 4s);
    if (&way != &kByKey || !reply.is_success() || !world.chance(0.05)) co_return;
    const SharedCall altered = call_for(path, caller, "first");
    altered->request.body = R"({"item": "another"})";
    co_await perform(altered);
  }

  Task<> repeat_later(SharedCall call, Millis within) {
    co_await pause(0ms, within);
    co_await perform(std::move(call));
  }

  SharedCall call_for(const std::string& path, const std::string& caller, std::string_view key) {
    auto call = std::make_shared<Call>(Call{"forward", {"POST", path, {}, R"({"item": "one"})"}});
    call->request.headers = {{"X-Caller", caller}, {"Content-Type", "application/json"}};
    if (deed_at(path).way != &kByContent || key != "first") call->request.headers.add("Idempotency-Key", key);
    call->on_try = [this](http::Request& request) {
      request.headers.add("X-Sent-At", std::to_string(world.true_time().time_since_epoch().count()));
    };
    call->judge = [this, path, told = Moment()](const Reply& reply) mutable { judge(path, reply, told); };
    return call;
  }

  // `told` is when this call first got an answer, with the time at which the request that was answered was sent.
  void judge(const std::string& path, const Reply& reply, Moment& told) {
    const Deed& deed = deed_at(path);
    if (reply.is_success()) {
      report.expect(reply.text("path") == path && deed.done > 0, Promise::forwarded_once, "{} got {}", path,
                    reply.body);
      if (told.step == 0) told = {world.step(), Instant(Millis(number_of(reply.json, "sent_at")))};
    }
    const bool is_kept = told.step != 0 && told.step < reply.sent.step && !deed.is_in_operators_hands &&
                         world.true_time() + (2 * plan.skew) < told.time + deed.way->hold;
    report.expect(!is_kept || reply.outcome == "replayed" || (reply.is_open() && reply.outcome != "outcome_unknown"),
                  Promise::durable, "{} was answered, and a repeat then got {}", path, reply.outcome);
  }

  void act_on(const http::Request& request, Instant sent_at) {
    Deed& deed = deed_at(request.target);
    const bool has_aged = deed.done > 0 && world.true_time() + (2 * plan.skew) >= deed.held_from + deed.way->hold;
    if (deed.done == 0 || has_aged) deed.held_from = sent_at;
    if (has_aged) {
      ++deed.allowed;
      report.count("backend", "acted again after the hold");
    }
    ++done_;
    if (!report.expect(++deed.done <= deed.allowed, Promise::forwarded_once, "the backend got {} again",
                       request.target)) {
      report.count("total", "requests forwarded twice");
    }
  }

  Task<http::Response> serve_as_backend(const http::Request& request) {
    if (world.strikes("backend says not now", 0.03)) {
      co_return http::Response{world.chance(0.5) ? 429 : 503, {{"Retry-After", "1"}}};
    }
    const std::string_view sent_at = request.headers.find("X-Sent-At").value();
    act_on(request, Instant(Millis(parse_integer(sent_at).value())));
    report.witness("backend", "acted", request.target);
    const std::string answer = fmt::format(R"({{"path": "{}", "sent_at": {}, "padding": "{}"}})", request.target,
                                           sent_at, std::string(world.chance(0.002) ? kLargeAnswer : 0, '.'));
    const Millis longest = world.strikes("backend is slow", 0.05) ? 4s : world.chance(0.2) ? 800ms : 20ms;
    co_await pause(0ms, longest);
    if (world.strikes("backend's proxy loses the answer", 0.005)) co_return http::Response{502};
    co_return http::json_response(201, answer);
  }

  Task<> settle_unknown() {
    const Reply list = co_await as_operator("list requests", "GET", "/admin/v1/requests?state=unknown");
    // Whatever was sent has then arrived. In two steps, since a jump in time may end the first early.
    co_await sleep_for(Network::kLongestDelay);
    co_await sleep_for(10ms);
    std::vector<Task<>> verdicts;
    for (const json::Value& record : items_of(list.json, "data")) verdicts.push_back(settle(record));
    co_await run_together(std::move(verdicts));
  }

  // The operator asks the backend whether it acted, and at times releases the key although it did.
  Task<> settle(const json::Value& record) {
    Deed& deed = deed_at(text_of(record, "path"));
    const bool releases = deed.done == 0 || world.chance(0.1);
    if (releases && deed.done > 0) ++deed.allowed;
    deed.is_in_operators_hands = true;
    const std::string_view verdict = releases ? "release" : "close";
    co_await as_operator(verdict, "POST", fmt::format("/admin/v1/requests/{}/{}", text_of(record, "id"), verdict));
  }

  std::deque<Deed> deeds_;
  std::int64_t done_ = 0;
};

}  // namespace

std::unique_ptr<Scene> make_gateway_scene(World& world, const Plan& plan) {
  return std::make_unique<GatewayScene>(world, plan);
}

}  // namespace orderonce::sim
