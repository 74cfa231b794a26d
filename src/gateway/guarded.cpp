#include <fmt/core.h>

#include "core/log.hpp"
#include "gateway/cors.hpp"
#include "gateway/forward.hpp"
#include "gateway/intent.hpp"
#include "guard/once.hpp"

namespace orderonce::gateway {
namespace {

using guard::Layer;
using Verdict = guard::Verdict;

// How a repeat looks for the end of a request that another node holds.
constexpr Millis kFirstPause = 5ms;
constexpr Millis kLongestPause = 100ms;
// The longest that the gate keeps an answer.
constexpr Millis kGateMemory = 1min;

// The gate keeps the answer, still sealed, if there is one and it is small.
void leave_gate(guard::Claim& claim, const std::shared_ptr<const guard::Answer>& answer, Millis life) {
  const bool is_kept = answer && !answer->reply.body.empty() && answer->reply.body.size() <= Answers::kSmall;
  claim.finish(is_kept ? answer : nullptr, std::min(life, kGateMemory));
}

class GuardedCall {
 public:
  GuardedCall(Gateway& gateway, const Route& route, std::span<const std::string> path, http::Exchange& exchange)
      : gateway_(gateway), route_(route), exchange_(exchange), intent_(gateway, route, path, exchange) {}

  Task<Result<void>> guard() {
    const auto is_guarded = co_await intent_.read();
    if (!is_guarded) co_return refuse(is_guarded.error(), Layer::claim);
    if (!*is_guarded) co_return co_await gateway_.pass_through(exchange_);

    // The notice ahead may be forged and slow, and a channel that is refused may not send again for hours.
    const Millis patience = std::max(guard::kRepeatPatience, route_.takes_notices() ? gateway_.settings.timeout : 0ms);
    const Tick give_up_at = tick() + patience;
    if (route_.takes_notices()) {
      const bool has_turn = co_await place_.emplace(gateway_.turns, wanted_.scoped_key.bytes).reach_front(patience);
      if (!has_turn) co_return refuse(Verdict{.kind = Verdict::Kind::in_progress}.refusal(), Layer::claim);
    }
    guard::Ticket ticket{.rate = guard_.buyer_rate(wanted_.caller), .content = wanted_.content.bytes};
    if (guard_.settings.claims) ticket.key = (intent_.alias.bytes.empty() ? wanted_.scoped_key : intent_.alias).bytes;
    Verdict verdict = co_await guard_.gate.admit(ticket);
    if (verdict.kind == Verdict::Kind::throttled) co_return refuse(verdict.refusal(), Layer::limits);
    if (verdict.answer) {
      co_return co_await repeat(
          {.state = State::answered, .answer = verdict.answer, .answer_size = verdict.answer->reply.body.size()},
          Layer::claim);
    }

    // Also for one that waited at the gate in vain: the database may know better.
    Claim claim(wanted_, intent_.alias, terms());
    for (Millis pause = kFirstPause;; pause = std::min(pause * 2, kLongestPause)) {
      if (auto committed = co_await commit(claim); !committed) co_return committed;
      if (claim.granted) co_return co_await forward(claim, verdict.claim);
      if (claim.refusal) co_return refuse(*claim.refusal, Layer::database);
      const bool must_wait = claim.earlier->state == State::in_flight && is_same(*claim.earlier->answer);
      if (!must_wait || tick() + pause > give_up_at) break;
      co_await sleep_for(pause);
    }
    leave_gate(verdict.claim, claim.earlier->answer, claim.earlier->life_left);
    co_return co_await repeat(*claim.earlier, Layer::database);
  }

  // Asks the same questions, but forwards the request whatever their answer.
  Task<Result<void>> observe() {
    const auto is_guarded = co_await intent_.read();
    if (!is_guarded) {
      const Code code = is_guarded.error().code;
      // The client has not sent its body, so there is nothing to forward.
      if (code == Code::timeout || code == Code::invalid_request) co_return fail(is_guarded);
      note(facts_of(code).name);
    } else if (*is_guarded) {
      const guard::Ticket ticket{.rate = guard_.buyer_rate(wanted_.caller.empty() ? "" : "observed " + wanted_.caller)};
      Claim claim(wanted_, intent_.alias, terms());
      if ((co_await guard_.gate.admit(ticket)).kind == Verdict::Kind::throttled) {
        note(facts_of(Code::rate_limited).name);
      } else if (const auto committed = co_await commit(claim); !committed) {
        note(facts_of(committed.error().code).name);
      } else if (claim.granted) {
        note(Observations::kForwarded);
        guard::Claim none;
        co_return co_await forward(claim, none);
      } else if (claim.refusal) {
        note(facts_of(claim.refusal->code).name);
      } else {
        note(is_same(*claim.earlier->answer) ? "replayed" : facts_of(Code::key_reused).name);
      }
    }
    co_return co_await gateway_.pass_through(exchange_);
  }

 private:
  Claim::Terms terms() const {
    const GatewaySettings& settings = gateway_.settings;
    return {settings.lease, route_.key == KeyMode::content ? route_.window : settings.retention, settings.retention,
            route_.window, intent_.token_expiry};
  }

  Completion completion_of(const Claim& claim, State state) const {
    Completion completion;
    completion.record = {*claim.granted, wanted_.owner};
    completion.state = state;
    return completion;
  }

  Task<Result<void>> commit(Claim& claim) {
    auto committed = co_await guard_.store.commit(claim, Priority::request);
    // The claim may stand although we cannot use it. Left alone, it would become an unknown outcome.
    if (!committed && claim.granted) gateway_.keeper.complete_later(completion_of(claim, State::freed));
    co_return committed;
  }

  Task<Result<void>> forward(const Claim& claim, guard::Claim& at_gate) {
    Forward call(gateway_, route_, exchange_);
    {
      const Keeper::Lease lease(gateway_.keeper, {*claim.granted, wanted_.owner}, claim.lease_until);
      Completion completion = completion_of(claim, co_await call.run(lease));
      if (completion.state == State::unknown) completion.cause = call.cause();
      const http::Response* kept =
          completion.state == State::answered && !route_.is_observed ? call.whole_answer() : nullptr;
      if (completion.state == State::answered) {
        completion.answer = std::make_shared<guard::Answer>(guard::Answer{
            wanted_.content.bytes,
            {call.status(), kept != nullptr ? gateway_.answers.seal(*kept, wanted_.scoped_key.bytes) : ""},
            trace_});
      }
      const auto committed = co_await guard_.store.commit(completion);
      log::info("write", {{"route", route_.name()},
                          {"request", wanted_.request},
                          {"user_id", wanted_.caller},
                          {"key", wanted_.sent_key},
                          {"outcome", name_of(completion.state)}});
      leave_gate(at_gate, committed && completion.is_stored ? completion.answer : nullptr, claim.life());
      place_.reset();
      if (!committed) gateway_.keeper.complete_later(std::move(completion));
      // An answer is given only once a repeat would get it too. The retry does, when the database is back.
      if (!committed && kept != nullptr) co_return committed;
    }
    co_await call.reply();
    co_return {};
  }

  bool is_same(const guard::Answer& earlier) const { return earlier.content == wanted_.content.bytes; }

  std::optional<Error> why_no_replay(const Claim::Earlier& earlier) const {
    if (!is_same(*earlier.answer)) return guard::key_reused();
    if (earlier.answer_size > 0) return std::nullopt;
    switch (earlier.state) {
      case State::in_flight: return Verdict{.kind = Verdict::Kind::in_progress}.refusal();
      case State::unknown:
        return Error{Code::outcome_unknown,
                     "an earlier request with this key got no answer; an operator must settle it"};
      case State::closed: return Error{Code::duplicate_order, "an operator has confirmed that this request was done"};
      default:
        return Error{Code::response_too_large, fmt::format("the backend answered {}, with more than the gateway keeps",
                                                           earlier.answer->reply.status)};
    }
  }

  Task<Result<std::string>> read_large_answer(const Claim::Earlier& earlier, Answers::Share& share) const {
    if (!co_await share.take(earlier.answer_size, tick() + guard::kRepeatPatience)) {
      co_return fail(Code::unavailable, "too many large answers are under way; retry with the same key");
    }
    co_return co_await guard_.store.read([&](store::Reader& reader) -> Result<std::string> {
      auto large = reader.find<LargeAnswer>(earlier.id);
      if (!large) return fail(Code::unavailable, "the kept answer has just passed its retention");
      return std::move(large->answer.bytes);
    });
  }

  Task<Result<void>> repeat(const Claim::Earlier& earlier, Layer layer) {
    place_.reset();
    const auto& [content, reply, first] = *earlier.answer;
    if (const auto error = why_no_replay(earlier)) co_return refuse(*error, layer, first);
    Answers::Share share(gateway_.answers);
    Result<std::string> large;
    if (reply.body.empty()) large = co_await read_large_answer(earlier, share);
    if (!large) co_return fail(large);
    auto answer =
        gateway_.answers.open(reply.status, reply.body.empty() ? *large : reply.body, wanted_.scoped_key.bytes);
    if (!answer) co_return fail(Code::internal, "the kept answer is damaged");
    intercept(std::nullopt, layer, first);
    mark_replayed(exchange_.request().headers, *answer);
    co_await exchange_.respond(std::move(*answer));
    co_return {};
  }

  std::unexpected<Error> refuse(const Error& error, Layer layer, const std::optional<guard::Trace>& first = {}) const {
    if (guard::counts_as_interception(error.code)) intercept(error.code, layer, first);
    return std::unexpected(error);
  }

  void intercept(std::optional<Code> refusal, Layer layer, const std::optional<guard::Trace>& first) const {
    guard_.observer.intercepted({.refusal = refusal,
                                 .layer = route_.takes_notices() ? Layer::callback_log : layer,
                                 .route = route_.name(),
                                 .user_id = wanted_.caller,
                                 .key = wanted_.sent_key,
                                 .trace = trace_,
                                 .first = first});
  }

  void note(std::string_view outcome) const { gateway_.observations.count(route_.name(), outcome, wanted_); }

  Gateway& gateway_;
  const Route& route_;
  http::Exchange& exchange_;
  Intent intent_;
  std::optional<Turns::Place> place_;
  const guard::Guard& guard_ = gateway_.guard;
  const Record& wanted_ = intent_.record;
  guard::Trace trace_ = guard::Trace::of(exchange_.request().headers);
};

}  // namespace

Task<Result<void>> serve_guarded(Gateway& gateway, const Route& route, std::span<const std::string> path,
                                 http::Exchange& exchange) {
  GuardedCall call(gateway, route, path, exchange);
  co_return co_await (route.is_observed ? call.observe() : call.guard());
}

}  // namespace orderonce::gateway
