#pragma once

#include <atomic>
#include <deque>
#include <set>

#include "core/metrics.hpp"
#include "events/pace.hpp"
#include "events/receivers.hpp"

namespace orderonce::events {

// Sends one receiver its events, on one loop. Calls run side by side and do not wait for the database, nor for each
// other; what became of them is recorded a few times a second. So a crash repeats the last few, and loses none.
class Sender {
 public:
  // `row` is the receiver as it was enrolled. It is marked as seen every `seen_every`.
  Sender(store::Store& store, const ReceiverSettings& settings, Receiver row, Millis seen_every);

  // Lets it work for a moment more. Called again and again, from any thread, on the node that holds the lease.
  void permit();
  // Ends after `stopping`, once its calls have ended and are recorded.
  Task<> run(Signal& stopping);

 private:
  struct Attempt {
    Retry retry;  // as it was loaded; with no `due_at` for an event from the journal
    Outcome outcome;
  };

  // What is in hand. It is dropped when someone else moves the receiver's position.
  struct Work {
    Id read_until = 0;
    std::deque<Message> fresh;
    std::set<Id> under_way;  // positions taken from `fresh`
    std::deque<Retry> due;
    std::set<std::string> held;     // keys of the retries that are due, under way or not yet recorded
    std::vector<Attempt> finished;  // not yet recorded; a first attempt that succeeded needs no entry

    Id done_until() const;
  };

  struct Recording;

  bool is_permitted() const { return tick() < permitted_until_.load(); }
  Task<> take_turn();
  Task<> load();
  Task<> record();

  bool may_call() const;
  bool may_retry() const;
  void start_calls();
  Task<> keep_calling();
  Task<> send_fresh(Work& work);
  Task<> send_due(Work& work);
  Task<std::vector<Outcome>> send(std::span<const Message> messages);

  store::Store& store_;
  const ReceiverSettings& settings_;
  std::unique_ptr<Transport> transport_;
  Millis seen_every_;
  metrics::Counter& sent_;
  metrics::Counter& failed_;
  std::atomic<Tick> permitted_until_;

  Receiver row_;  // as last read or written
  Health health_;
  bool has_news_ = false;
  Tick recorded_at_;
  Tick logged_at_;
  std::shared_ptr<Work> work_;
  Pace pace_;
  std::size_t calls_ = 0;
  std::size_t retry_calls_ = 0;
  bool is_retries_turn_ = false;
  bool is_stopping_ = false;
  TaskGroup calling_;
};

}  // namespace orderonce::events
