#include "guard/once.hpp"

#include "core/encoding.hpp"
#include "core/log.hpp"
#include "core/text.hpp"
#include "guard/actions.hpp"

namespace orderonce::guard {
namespace {

// More than the largest order holds. The body is read before the rate is checked, so reading it must stay cheap.
constexpr std::size_t kMaxBodyValues = 10'000;

// The key's look-up, the write and the key's record, as one command.
class Transaction final : public store::Command {
 public:
  enum class Scope : std::uint8_t { look_up, everything };

  Transaction(Write& write, const Identity& identity, std::optional<Instant> token_expiry, Scope scope)
      : write_(write), identity_(identity), token_expiry_(token_expiry), scope_(scope) {}

  std::optional<Action> action;  // for an operator
  std::optional<Answer> earlier;
  Result<Reply> outcome;

  void prefetch(store::Batch& batch) override {
    if (scope_ == Scope::everything) write_.prefetch(batch);
    if (!identity_.key.empty()) write_.prefetch_record(batch, identity_);
  }

  void decide(store::Batch& batch) override {
    earlier = identity_.key.empty() ? std::nullopt : write_.recall(batch, identity_);
    if (earlier && earlier->first.time == made_at_ && outcome && earlier->reply.body == outcome->body) {
      // This request's own commit, whose answer was lost.
      earlier.reset();
      return;
    }
    if (earlier) return;

    const std::size_t changes = batch.changes();
    if (token_expiry_ && *token_expiry_ <= batch.now()) {
      outcome = std::unexpected(token_expired());
    } else if (scope_ == Scope::everything) {
      outcome = write_.decide(batch, identity_);
      made_at_ = batch.now();
      if (outcome && !identity_.key.empty()) write_.remember(batch, identity_, *outcome);
      if (outcome && action) {
        action->order_no = outcome->order_no;
        action->result = outcome->body;
        record_action(batch, *action);
      }
    }
    if (outcome) return;
    if (batch.changes() != changes) throw std::logic_error("a refused write changed rows");
    batch.confirm_absences();
  }

 private:
  Write& write_;
  const Identity& identity_;
  std::optional<Instant> token_expiry_;
  Scope scope_;
  std::optional<Instant> made_at_;
};

class GuardedCall {
 public:
  GuardedCall(const Guard& guard, const WriteRoute& route, http::Call& call)
      : guard_(guard), route_(route), call_(call), identity_{.user_id = call.caller.user_id} {}

  Task<Result<http::Response>> serve() {
    Result<void> understood = read_key();
    if (understood) understood = co_await read_content();

    Ticket ticket{.rate = guard_.buyer_rate(identity_.user_id)};
    if (understood && !identity_.key.empty() && guard_.settings.claims) {
      ticket.key = identity_.scoped;
      ticket.purchase = write_->purchase();
    }
    Verdict verdict = co_await guard_.gate.admit(ticket);
    if (verdict.kind == Verdict::Kind::throttled) co_return refuse(verdict.refusal(), Layer::limits);
    if (!understood) co_return refuse(understood.error(), Layer::claim);
    if (verdict.kind == Verdict::Kind::in_progress) co_return refuse(verdict.refusal(), Layer::claim);
    if (verdict.answer) co_return repeat(*verdict.answer, Layer::claim);

    Transaction transaction(*write_, identity_, token_expiry_, Transaction::Scope::everything);
    if (call_.caller.role == http::Role::admin) transaction.action = operator_action();
    if (auto committed = co_await commit(transaction); !committed) co_return refuse(committed.error(), Layer::database);
    if (transaction.earlier) {
      const auto answer = std::make_shared<Answer>(std::move(*transaction.earlier));
      verdict.claim.finish(answer);
      co_return repeat(*answer, Layer::database);
    }
    if (!transaction.outcome) {
      co_return refuse(transaction.outcome.error(), verdict.met_lock ? Layer::lock : Layer::database);
    }
    const Reply& reply = *transaction.outcome;
    verdict.claim.finish(std::make_shared<Answer>(Answer{identity_.content, reply, trace_}));
    write_log("done", reply.order_no);
    co_return http::json_response(reply.status, std::move(transaction.outcome->body));
  }

 private:
  Result<void> read_key() {
    auto found = find_key(call_.request.headers, call_.query);
    if (!found) return fail(found);
    identity_.key = std::move(*found).value_or("");
    if (identity_.key.empty()) {
      if (route_.key_rule == KeyRule::required) return std::unexpected(key_missing());
      return {};
    }
    if (Tokens::is_token(identity_.key)) {
      const auto expiry = guard_.tokens.verify(identity_.key, identity_.user_id);
      if (!expiry) return fail(expiry);
      token_expiry_ = *expiry;
    } else if (call_.caller.role == http::Role::buyer) {
      return fail(Code::key_invalid, "a buyer's key must be a token from POST /v1/tokens");
    }

    constexpr std::size_t kUsualScopeSize = 160;
    std::string scope;
    scope.reserve(kUsualScopeSize);
    append_part(scope, identity_.user_id);
    append_part(scope, identity_.user_id.empty() ? name_of(call_.caller.role) : "");
    append_part(scope, call_.route.text());
    for (const std::string& value : call_.path_values) append_part(scope, value);
    append_part(scope, identity_.key);
    identity_.scoped = guard_.fingerprints.digest(scope);
    return {};
  }

  Task<Result<void>> read_content() {
    const std::string& bytes = call_.request.body;
    Result<json::Value> body = json::Value{.type = json::Value::Type::object};
    std::string content;
    if (route_.body_kind == BodyKind::file) {
      if (auto hashed = co_await guard_.workers.run([&] { content = sha256(bytes); }); !hashed) co_return hashed;
      const http::MediaType type = http::media_type_of(call_.request.headers);
      append_part(content, type.name + ';' + type.charset);
      for (const auto& [name, value] : call_.query) {
        if (name != kKeyParameter) append_part(content, std::string(name).append("=").append(value));
      }
    } else {
      if (!bytes.empty()) body = json::parse(bytes, kMaxBodyValues);
      if (!body) co_return fail(body);
      content = json::canonical(*body);
    }
    identity_.content = guard_.fingerprints.digest(content);

    Fields fields(*body);
    auto write = route_.parse(call_, fields);
    // A parser that gave up has left members unread, which is no fault of theirs.
    if (auto checked = write ? fields.finish() : fields.finish_ignoring_others(); !checked) co_return checked;
    if (!write) co_return fail(write);
    write_ = std::move(*write);
    co_return {};
  }

  Action operator_action() const {
    const http::Request& request = call_.request;
    return {.action = request.method + ' ' + percent_decode(request.path()),
            .actor = percent_decode(request.headers.find("X-Operator").value_or("")).substr(0, kMaxNameSize),
            .address = guard_.address_of(call_.exchange)};
  }

  Task<Result<void>> commit(Transaction& transaction) {
    if (!write_->needs_preparing()) co_return co_await guard_.store.commit(transaction, Priority::request);

    if (!identity_.key.empty()) {
      Transaction look_up(*write_, identity_, token_expiry_, Transaction::Scope::look_up);
      auto committed = co_await guard_.store.commit(look_up, Priority::request);
      if (!committed) co_return committed;
      transaction.earlier = std::move(look_up.earlier);
      transaction.outcome = std::move(look_up.outcome);
      if (transaction.earlier || !transaction.outcome) co_return {};
    }
    Result<void> done = co_await write_->prepare();
    if (done) done = co_await guard_.store.commit(transaction);
    if (!done || transaction.earlier || !transaction.outcome) co_await write_->abandon();
    co_return done;
  }

  Result<http::Response> repeat(const Answer& answer, Layer layer) const {
    const bool is_same = answer.content == identity_.content;
    intercept(is_same ? std::nullopt : std::optional(Code::key_reused), layer, answer.reply.order_no, answer.first);
    if (!is_same) return std::unexpected(key_reused());
    http::Response response = http::json_response(answer.reply.status, answer.reply.body);
    response.headers.add(kReplayedHeader, "true");
    return response;
  }

  std::unexpected<Error> refuse(const Error& error, Layer layer) const {
    if (counts_as_interception(error.code)) {
      intercept(error.code, layer, error.order_no, std::nullopt);
    } else {
      write_log(facts_of(error.code).name, error.order_no);
    }
    return std::unexpected(error);
  }

  // The observer logs these, with equal ones on one line.
  void intercept(std::optional<Code> refusal, Layer layer, std::string_view order_no,
                 const std::optional<Trace>& first) const {
    guard_.observer.intercepted({.refusal = refusal,
                                 .layer = layer,
                                 .route = call_.route.text(),
                                 .user_id = identity_.user_id,
                                 .key = identity_.key,
                                 .order_no = order_no,
                                 .trace = trace_,
                                 .first = first});
  }

  void write_log(std::string_view outcome, std::string_view order_no) const {
    log::info("write", {{"route", call_.route.text()},
                        {"user_id", identity_.user_id},
                        {"key", identity_.key},
                        {"outcome", outcome},
                        {"order_no", order_no}});
  }

  const Guard& guard_;
  const WriteRoute& route_;
  http::Call& call_;
  Trace trace_ = Trace::of(call_.request.headers);
  Identity identity_;
  std::optional<Instant> token_expiry_;
  std::unique_ptr<Write> write_;
};

}  // namespace

Task<Result<http::Response>> serve_once(const Guard& guard, const WriteRoute& route, http::Call& call) {
  GuardedCall guarded(guard, route, call);
  co_return co_await guarded.serve();
}

Error key_reused() { return {Code::key_reused, "this key was first sent with other content; use a new key"}; }
Error key_missing() { return {Code::key_missing, "send an Idempotency-Key header"}; }
Error token_expired() { return {Code::token_expired, "the token expired unused; fetch a new one"}; }

}  // namespace orderonce::guard
