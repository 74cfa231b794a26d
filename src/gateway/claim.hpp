#pragma once

#include "gateway/records.hpp"
#include "guard/gate.hpp"

namespace orderonce::gateway {

// Asks for the right to forward one request, and gets it unless an earlier one stands in the way.
class Claim final : public store::Command {
 public:
  struct Terms {
    Millis lease;
    Millis key_life;  // from the answer
    Millis alias_life;
    Millis purchase_life;
    std::optional<Instant> token_expiry;
  };

  // The earlier request with this key.
  struct Earlier {
    State state;
    std::shared_ptr<const guard::Answer> answer;  // its body is sealed, and empty if it is large or was not kept
    Millis life_left{};
    Id id = 0;
    std::size_t answer_size = 0;
  };

  // `wanted` lacks its id and its lease. It and `alias`, which may be empty, must outlive the command.
  Claim(const Record& wanted, const store::Blob& alias, const Terms& terms)
      : wanted_(wanted), alias_(alias), terms_(terms) {}

  // How long an answer holds for this very request.
  Millis life() const { return alias_.bytes.empty() ? terms_.key_life : terms_.alias_life; }

  void prefetch(store::Batch& batch) override;
  void decide(store::Batch& batch) override;

  // The outcome is one of these three.
  std::optional<Id> granted;
  std::optional<Earlier> earlier;
  std::optional<Error> refusal;
  // By this node's clock, and no later than in the database.
  Instant lease_until;

 private:
  const Record* find_first(store::Batch& batch) const;
  void grant(store::Batch& batch);

  const Record& wanted_;
  const store::Blob& alias_;
  Terms terms_;
};

// Who may end a record.
struct Ownership {
  Id id = 0;
  std::int64_t owner = 0;

  // Null if the record is gone or another's.
  const Record* find(store::Batch& batch) const;
};

// The owner's word on what came of a request. It counts, however late, unless an operator has settled the record.
struct Completion final : store::Command {
  Ownership record;
  State state = State::unknown;
  std::shared_ptr<const guard::Answer> answer;  // for `answered`
  std::string cause;                            // for `unknown`
  bool is_stored = false;

  void prefetch(store::Batch& batch) override { batch.want<Record>(record.id); }
  void decide(store::Batch& batch) override;
};

}  // namespace orderonce::gateway
