#pragma once

#include <memory>

#include "core/task.hpp"
#include "guard/gate.hpp"
#include "store/batch.hpp"

namespace orderonce::guard {

// Who sent a write, under which key, with what content.
struct Identity {
  std::string user_id;
  std::string key;      // as sent; empty if there was none
  std::string scoped;   // a digest of the key with its caller, method and path
  std::string content;  // a digest of the query and body
};

// What one write route does, with no thought of repeats: `Api::write` runs `decide` at most once for a key, and
// stores the reply in the same transaction. The rules of `store::Command` apply to the steps that take a batch.
class Write {
 public:
  virtual ~Write() = default;

  // What is being bought. Across nodes, requests that name the same wait for each other.
  virtual std::string purchase() const { return {}; }

  // Work outside the transaction, such as a call to a payment channel. It is skipped for a replay.
  virtual bool needs_preparing() const { return false; }
  virtual Task<Result<void>> prepare() { co_return {}; }
  // Called if `prepare` was, and the write then did not take effect.
  virtual Task<> abandon() { co_return; }

  virtual void prefetch(store::Batch& /*batch*/) {}
  // A refusal must have changed nothing. The reply is stored and cached in the clear, so it holds no card key.
  virtual Result<Reply> decide(store::Batch& batch, const Identity& identity) = 0;

  // The key's record is a row of `replies`, unless a write keeps it on a row of its own and overrides these three.
  virtual void prefetch_record(store::Batch& batch, const Identity& identity);
  virtual std::optional<Answer> recall(store::Batch& batch, const Identity& identity);
  virtual void remember(store::Batch& batch, const Identity& identity, const Reply& reply);

 protected:
  // True keeps the record for good; others go after `retention.replies`.
  virtual bool moves_money() const { return false; }
};

// A write that is one function, `Result<Reply>(store::Batch&)`.
template <class Decide>
std::unique_ptr<Write> write_with(Decide decide) {
  struct Simple : Write {
    explicit Simple(Decide function) : call(std::move(function)) {}
    Result<Reply> decide(store::Batch& batch, const Identity& /*identity*/) override { return call(batch); }
    Decide call;
  };
  return std::make_unique<Simple>(std::move(decide));
}

struct StoredReply {
  static constexpr store::TableSpec kTable{"replies", store::LockOrder::idempotency_keys, false};

  store::Blob scoped_key;
  store::Blob content;
  std::int64_t status = 0;
  std::string body;
  std::string order_no;
  Instant created_at;
  std::optional<Instant> ages_from;  // none: kept for good

  store::Key key() const { return scoped_key.bytes; }
  void columns(store::Columns& column);
};

}  // namespace orderonce::guard
