#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "core/task.hpp"
#include "guard/interception.hpp"

namespace orderonce::guard {

// How long a repeat waits for the request that it repeats.
constexpr Millis kRepeatPatience = 10s;
// A subject may send at once what it may in this time.
constexpr std::chrono::seconds kBurst = 5s;

struct Reply {
  int status = 200;
  std::string body;
  std::string order_no;  // that it concerns, for the logs
};

// What a key was first used for, and what came of it.
struct Answer {
  std::string content;  // the request's fingerprint
  Reply reply;
  Trace first;
};

// An answer as a gate keeps it. The first letter is "a".
void append_answer(std::string& text, const Answer& answer);
// Null for any other text.
std::shared_ptr<const Answer> answer_from(std::string_view text);

struct Rate {
  std::string subject;
  std::int64_t per_second = 0;  // zero: no limit
};

// What one request asks of the gate. Each part may be empty.
struct Ticket {
  Rate rate;
  std::string key;       // a digest of the key in its scope
  std::string purchase;  // what is bought, for the business lock
  std::string content;   // if given, a request with other content than the first need not wait for it
};

class Gate;

// A request's hold on its key. Dropping it lets the next request with that key go on.
class Claim {
 public:
  Claim() = default;
  Claim(Gate& gate, const Ticket& ticket, std::uint64_t owner) : gate_(&gate), ticket_(&ticket), owner_(owner) {}
  Claim(Claim&& other) noexcept
      : gate_(std::exchange(other.gate_, nullptr)), ticket_(other.ticket_), owner_(other.owner_) {}
  Claim& operator=(Claim&&) = delete;
  ~Claim() { finish(nullptr); }

  // Lets another gate finish it, in place of the one that gave it.
  void pass_to(Gate& gate, const Ticket& ticket, std::uint64_t owner) {
    gate_ = &gate;
    ticket_ = &ticket;
    owner_ = owner;
  }

  // Gives the answer, which must be durable, to the repeats that come within `keep`.
  void finish(std::shared_ptr<const Answer> answer, Millis keep = 1min);

 private:
  Gate* gate_ = nullptr;
  const Ticket* ticket_ = nullptr;
  std::uint64_t owner_ = 0;
};

struct Verdict {
  enum class Kind : std::uint8_t {
    proceed,  // the database decides
    answered,
    throttled,
    in_progress,
  };

  Kind kind = Kind::proceed;
  std::shared_ptr<const Answer> answer;
  Claim claim;
  bool met_lock = false;  // it waited for another key's request for the same purchase

  // For a verdict that is neither `proceed` nor `answered`.
  Error refusal() const;
};

// Stands before the database and saves it work: it limits rates, holds back a repeat while its first request runs,
// and answers it from memory afterwards. It may forget anything at any time; the database alone is the truth.
// Safe on any loop.
class Gate {
 public:
  struct Tally {
    std::string name;
    std::int64_t count;
  };

  virtual ~Gate() = default;

  // The ticket must outlive the verdict.
  virtual Task<Verdict> admit(const Ticket& ticket) = 0;
  // Adds to counters that last for `window` from their first count, and returns their totals.
  virtual Task<std::vector<std::int64_t>> count(const std::vector<Tally>& tallies, Millis window) = 0;

 private:
  friend Claim;
  virtual void finish(const Ticket& ticket, std::uint64_t owner, std::shared_ptr<const Answer> answer, Millis keep) = 0;
};

inline void Claim::finish(std::shared_ptr<const Answer> answer, Millis keep) {
  if (Gate* gate = std::exchange(gate_, nullptr)) gate->finish(*ticket_, owner_, std::move(answer), keep);
}

inline Error Verdict::refusal() const {
  if (kind == Kind::throttled) return {Code::rate_limited, "slow down, then retry with the same key"};
  return {Code::in_progress, "an earlier request with this key has not finished; retry with the same key"};
}

// For one node. It has no business lock, since the one writer already takes purchases one after another.
std::unique_ptr<Gate> make_memory_gate();

}  // namespace orderonce::guard
