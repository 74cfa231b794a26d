#include "scene.hpp"

#include "core/text.hpp"

namespace orderonce::sim {
namespace {

constexpr Millis kBeat = 50ms;

std::string outcome_of(const http::Response& response, const json::Value& body) {
  if (const std::string& code = text_of(body, "code"); !code.empty() && response.status >= 400) return code;
  if (response.headers.find("Idempotent-Replayed")) return "replayed";
  if (const std::string& result = text_of(body, "result"); !result.empty()) return result;
  return response.status / 100 == 2 ? "done" : std::to_string(response.status);
}

}  // namespace

const std::string& text_of(const json::Value& object, std::string_view member) {
  static const std::string none;
  const json::Value* found = object.find(member);
  return found == nullptr || found->type == json::Value::Type::null ? none : found->text;
}

std::int64_t number_of(const json::Value& object, std::string_view member) {
  return parse_integer(text_of(object, member)).value_or(0);
}

std::span<const json::Value> items_of(const json::Value& object, std::string_view member) {
  const json::Value* found = object.find(member);
  return found == nullptr ? std::span<const json::Value>() : found->children;
}

const std::string& Reply::text(std::string_view member) const { return text_of(json, member); }

bool Reply::is_open() const {
  return status == 0 || status == 408 || status == 429 || status >= 500 || outcome == "in_progress";
}

http::Request request_with(std::string_view credential, std::string method, std::string target, std::string body) {
  return {
      std::move(method), std::move(target), {{"Authorization", "Bearer " + std::string(credential)}}, std::move(body)};
}

Scene::Scene(World& given_world, const Plan& given_plan) : world(given_world), plan(given_plan) {
  for (int port = Plan::port_of(0, false); port < Plan::port_of(plan.nodes, false); ++port) {
    clients_.emplace_back(http::Client::Options{.url = *http::Url::parse(fmt::format("http://127.0.0.1:{}", port))});
  }
}

void Scene::begin(Task<> story) { stories_.start(tell(std::move(story))); }

Task<> Scene::tell(Task<> story) {
  ++stories_running_;
  try {
    co_await story;
  } catch (const std::exception& error) {
    report.expect(false, Promise::sound, "a story ended with {}", error.what());
  }
  --stories_running_;
}

Task<> Scene::pause(Millis least, Millis most) {
  const Millis length(world.between(least.count(), most.count()));
  return sleep_for(length + kBeat - ((world.true_time().time_since_epoch() + length) % kBeat));
}

Task<Reply> Scene::try_once(Call& call) {
  http::Request request = call.request;
  if (call.on_try) call.on_try(request);
  http::Client& client =
      clients_[(world.between(0, plan.nodes - 1) * 2) + (request.target.starts_with("/admin") ? 1 : 0)];
  Reply reply{.sent = moment()};
  const Millis patience = world.strikes("caller gives up early", 0.02) ? Millis(world.between(1, 10)) : 12s;
  auto response = co_await client.send(std::move(request), patience);
  if (!response && !response.error().was_sent) {
    reply.outcome = "not sent";
    co_return reply;
  }
  ++operations_;
  reply.outcome = "no answer";
  if (response) {
    reply.status = response->status;
    reply.json = json::parse(response->body).value_or(json::Value());
    reply.outcome = outcome_of(*response, reply.json);
    reply.body = std::move(response->body);
  }
  report.witness(call.kind, reply.outcome, reply.body);
  report.expect(reply.status != 500, Promise::sound, "{} {} got an internal error", call.request.method,
                call.request.target);
  if (call.must_replay) check_replay(call, reply);
  if (call.judge) call.judge(reply);
  co_return reply;
}

void Scene::check_replay(Call& call, const Reply& reply) {
  if (call.succeeded_at == 0 && reply.is_success()) {
    call.first_success = reply.body;
    call.succeeded_at = world.step();
  }
  const bool is_bound = reply.is_success() || (call.succeeded_at != 0 && call.succeeded_at < reply.sent.step);
  report.expect(!is_bound || reply.is_open() || reply.body == call.first_success, Promise::one_order_for_a_key,
                "a repeat of {} got {}, after {}", call.request.target, reply.body, call.first_success);
}

Task<> Scene::insist(Call& call, Reply& known) {
  for (Millis longest = 50ms; !report.has_faults() && !has_ended_; longest = std::min<Millis>(longest * 2, 3s)) {
    Reply reply = co_await try_once(call);
    if (!reply.is_open()) {
      if (!known.is_success()) known = std::move(reply);
      co_return;
    }
    co_await pause(0ms, longest);
  }
}

Task<Reply> Scene::perform(SharedCall call) {
  Reply known;
  const double mood = static_cast<double>(world.between(0, 999)) / 1000;
  // A script, a double click, or one request.
  const std::int64_t copies = mood < 0.001 ? 60 : mood < 0.25 ? world.between(2, 4) : 1;
  std::vector<Task<>> tries;
  while (std::ssize(tries) < copies) tries.push_back(insist(*call, known));
  co_await run_together(std::move(tries));
  co_return known;
}

Task<Reply> Scene::perform_and_keep(SharedCall call) {
  kept_.push_back(call);
  return perform(std::move(call));
}

Task<> Scene::echo() {
  constexpr std::int64_t kRecent = 500;
  if (kept_.empty()) co_return;
  const std::int64_t last = std::ssize(kept_) - 1;
  co_await perform(kept_[world.between(world.chance(0.5) ? 0 : std::max<std::int64_t>(last - kRecent, 0), last)]);
}

Task<Reply> Scene::as_operator(std::string_view kind, std::string method, std::string target, std::string body) {
  return perform(std::make_shared<Call>(
      Call{kind, request_with(kAdminKey, std::move(method), std::move(target), std::move(body))}));
}

void Scene::start_peer(std::function<Task<http::Response>(const http::Request&)> answer) {
  answer_ = std::move(answer);
  peer_.emplace(loops_, Endpoint{"127.0.0.1", kPeerPort}, http::ServerLimits(),
                [this](http::Exchange& exchange) { return serve_peer(exchange); });
  peer_->start();
}

void Scene::end() {
  has_ended_ = true;
  peer_.reset();
  stories_.join();
}

Task<> Scene::serve_peer(http::Exchange& exchange) {
  constexpr std::size_t kMaxBody = 1 << 20;
  if (!co_await exchange.read_body(kMaxBody)) co_return;
  co_await exchange.respond(co_await answer_(exchange.request()));
}

}  // namespace orderonce::sim
