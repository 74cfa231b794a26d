#include "events/sender.hpp"

#include "core/crypto.hpp"
#include "core/log.hpp"

namespace orderonce::events {
namespace {

using Kind = Outcome::Kind;

constexpr Millis kTurnPause = 50ms;
constexpr Millis kRecordPause = 200ms;
constexpr Millis kPermitLength = 1s;
// More than the fastest receiver takes between two turns.
constexpr std::size_t kReadAhead = 8192;
constexpr std::size_t kRetriesAtOnce = 512;
// Calls wait while this many outcomes are unrecorded, as they are when the database is down.
constexpr std::size_t kMaxUnrecorded = 2048;

template <class Item>
std::vector<Item> take_front(std::deque<Item>& queue, std::size_t most) {
  const auto end = queue.begin() + static_cast<std::ptrdiff_t>(std::min(most, queue.size()));
  std::vector<Item> taken(std::make_move_iterator(queue.begin()), std::make_move_iterator(end));
  queue.erase(queue.begin(), end);
  return taken;
}

}  // namespace

struct Sender::Recording : store::Command {
  Id known_revision = 0;
  Receiver row;
  std::vector<Attempt> attempts;
  bool is_taken = false;

  void prefetch(store::Batch& batch) override {
    batch.want<Receiver>(row.id);
    for (const Attempt& attempt : attempts) batch.want<Retry>(attempt.retry.retry_key);
  }

  void decide(store::Batch& batch) override {
    const auto* stored = batch.find<Receiver>(row.id);
    is_taken = stored == nullptr || stored->revision == known_revision || stored->revision == row.revision;
    if (!is_taken) return;
    // It is missing if a node with other settings has forgotten it.
    Receiver& receiver = stored != nullptr ? batch.edit(*stored) : batch.insert(row);
    receiver.done_until = row.done_until;
    receiver.revision = row.revision;
    receiver.health = row.health;
    receiver.seen_at = batch.now();
    for (const Attempt& attempt : attempts) apply(batch, attempt);
  }

  static void apply(store::Batch& batch, const Attempt& attempt) {
    const auto* stored = batch.find<Retry>(attempt.retry.retry_key);
    // Anything else is an operator's newer wish, or our own commit whose answer was lost.
    const bool is_as_loaded =
        attempt.retry.due_at ? stored != nullptr && stored->due_at == attempt.retry.due_at : stored == nullptr;
    if (!is_as_loaded) return;
    if (attempt.outcome.kind == Kind::delivered) {
      if (stored != nullptr) batch.erase(*stored);
      return;
    }
    Retry& retry = stored != nullptr ? batch.edit(*stored) : batch.insert(attempt.retry);
    retry.due_at = batch.now() + backoff(++retry.attempts, random_number());
    retry.last_error = attempt.outcome.cause;
  }
};

Id Sender::Work::done_until() const {
  Id next = read_until + 1;
  if (!fresh.empty()) next = fresh.front().position;
  if (!under_way.empty()) next = std::min(next, *under_way.begin());
  return next - 1;
}

Sender::Sender(store::Store& store, const ReceiverSettings& settings, Receiver row, Millis seen_every)
    : store_(store),
      settings_(settings),
      transport_(settings.open()),
      seen_every_(seen_every),
      sent_(metrics::counter("orderonce_events_sent_total", "Events that a receiver took",
                             {{"receiver", settings.name}})),
      failed_(metrics::counter("orderonce_event_failures_total", "Attempts to send an event that failed",
                               {{"receiver", settings.name}})),
      row_(std::move(row)),
      health_(row_.health),
      recorded_at_(tick()),
      work_(std::make_shared<Work>(Work{.read_until = row_.done_until})) {}

void Sender::permit() { permitted_until_ = tick() + kPermitLength; }

Task<> Sender::run(Signal& stopping) {
  while (!co_await stopping.wait_for(kTurnPause)) {
    try {
      if (is_permitted()) co_await take_turn();
    } catch (const std::exception& error) {
      log::error("job_failed", {{"job", "send events"}, {"receiver", settings_.name}, {"cause", error.what()}});
    }
  }
  is_stopping_ = true;
  while (calls_ > 0) co_await sleep_for(kTurnPause);
  if (has_news_) co_await record();
  transport_.reset();  // its connections belong to this loop
}

Task<> Sender::take_turn() {
  co_await load();
  start_calls();
  if (tick() > recorded_at_ + (has_news_ ? kRecordPause : seen_every_)) co_await record();
}

// While the database is down this does nothing: the store has logged that, and the next turn tries again.
Task<> Sender::load() {
  struct Loaded {
    std::optional<Receiver> row;
    std::vector<Message> fresh;
    std::vector<Retry> due;
  };
  Work& work = *work_;
  const bool needs_fresh = work.fresh.size() < kReadAhead;
  const auto retries = static_cast<std::int64_t>(work.due.empty() ? work.held.size() + kRetriesAtOnce : 0);
  auto loaded = co_await store_.read([&, id = row_.id, after = work.read_until](store::Reader& reader) {
    Loaded found{.row = reader.find<Receiver>(id)};
    if (needs_fresh) found.fresh = read_after(reader, after);
    if (retries > 0) {
      found.due = reader.select<Retry>("receiver_id = ? AND due_at <= ? ORDER BY due_at LIMIT ?", {id, now(), retries});
    }
    return Result<Loaded>(std::move(found));
  });
  if (!loaded) co_return;
  if (loaded->row && loaded->row->revision != row_.revision) {
    row_ = *loaded->row;
    health_ = row_.health;
    work_ = std::make_shared<Work>(Work{.read_until = row_.done_until});
    co_return;
  }
  if (store_.is_shared() && !loaded->fresh.empty()) {
    if (!(co_await is_durable_up_to(store_, loaded->fresh.back().position)).value_or(false)) co_return;
  }
  for (Message& message : loaded->fresh) {
    work.read_until = message.position;
    has_news_ = true;
    if (settings_.wants(message.type)) work.fresh.push_back(std::move(message));
  }
  for (Retry& retry : loaded->due) {
    if (work.held.insert(retry.retry_key).second) work.due.push_back(std::move(retry));
  }
}

Task<> Sender::record() {
  Work& work = *work_;
  Recording recording;
  recording.known_revision = row_.revision;
  recording.row = row_;
  recording.row.done_until = work.done_until();
  recording.row.revision = new_id();
  recording.row.health = health_;
  recording.attempts = work.finished;
  has_news_ = false;
  recorded_at_ = tick();
  if (!co_await store_.commit(recording) || !recording.is_taken) {
    has_news_ = true;
    co_return;
  }
  row_ = recording.row;
  for (const Attempt& attempt : recording.attempts) {
    if (attempt.retry.due_at) work.held.erase(attempt.retry.retry_key);
  }
  work.finished.erase(work.finished.begin(), work.finished.begin() + std::ssize(recording.attempts));
}

// Retries get half of the calls at most, so that events on which the receiver hangs leave room for the rest.
bool Sender::may_retry() const { return !work_->due.empty() && retry_calls_ < (settings_.calls_at_once + 1) / 2; }

// Whether the pace allows as many calls as there are, and there is something to send.
bool Sender::may_call() const {
  return !is_stopping_ && is_permitted() && calls_ <= pace_.calls(settings_.calls_at_once, tick()) &&
         work_->finished.size() < kMaxUnrecorded && (!work_->fresh.empty() || may_retry());
}

void Sender::start_calls() {
  for (std::size_t idle = settings_.calls_at_once - calls_; idle > 0; --idle) calling_.start(keep_calling());
}

Task<> Sender::keep_calling() {
  ++calls_;
  while (may_call()) {
    const std::shared_ptr<Work> work = work_;
    is_retries_turn_ = !is_retries_turn_;
    if (may_retry() && (is_retries_turn_ || work->fresh.empty())) {
      co_await send_due(*work);
    } else {
      co_await send_fresh(*work);
    }
  }
  --calls_;
}

Task<> Sender::send_fresh(Work& work) {
  auto messages = take_front(work.fresh, pace_.events_in_call(settings_.events_in_call));
  for (const Message& message : messages) work.under_way.insert(message.position);
  const auto outcomes = co_await send(messages);
  for (std::size_t i = messages.size(); i-- > 0;) {
    Message& message = messages[i];
    work.under_way.erase(message.position);
    if (outcomes[i].kind == Kind::unreachable) {
      // No fault of the event's, so it keeps its place in the line.
      const auto place = std::ranges::lower_bound(work.fresh, message.position, {}, &Message::position);
      work.fresh.insert(place, std::move(message));
    } else if (outcomes[i].kind != Kind::delivered) {
      work.finished.push_back({Retry::of(row_.id, message), outcomes[i]});
    }
  }
}

Task<> Sender::send_due(Work& work) {
  auto retries = take_front(work.due, pace_.events_in_call(settings_.events_in_call));
  std::vector<Message> messages;
  messages.reserve(retries.size());
  for (const Retry& retry : retries) messages.push_back(retry.message);
  ++retry_calls_;
  const auto outcomes = co_await send(messages);
  --retry_calls_;
  for (std::size_t i = 0; i < retries.size(); ++i) {
    if (outcomes[i].kind == Kind::unreachable) {
      // Still due, and loaded again unless an operator has discarded it.
      work.held.erase(retries[i].retry_key);
    } else {
      work.finished.push_back({std::move(retries[i]), outcomes[i]});
    }
  }
}

Task<std::vector<Outcome>> Sender::send(std::span<const Message> messages) {
  std::vector<Outcome> outcomes;
  try {
    outcomes = co_await transport_->send(messages);
  } catch (const std::exception& error) {
    outcomes.assign(messages.size(), {Kind::unanswered, error.what()});
  }
  const Instant time = now();
  const bool was_failing = health_.failing_since.has_value();
  for (const Outcome& outcome : outcomes) {
    pace_.note(outcome, tick());
    if (outcome.kind == Kind::delivered) {
      sent_.Increment();
      health_.last_sent_at = time;
      health_.failing_since.reset();
    } else {
      failed_.Increment();
      health_.last_error = outcome.cause;
      health_.failing_since = health_.failing_since.value_or(time);
    }
  }
  has_news_ = true;
  // Once for each spell of failures, and not more often than this for a receiver that takes only some events.
  constexpr Millis kLogPause = 10s;
  if (!was_failing && health_.failing_since && tick() > logged_at_ + kLogPause) {
    logged_at_ = tick();
    log::warning("receiver_failing", {{"receiver", settings_.name}, {"cause", health_.last_error}});
  }
  co_return outcomes;
}

}  // namespace orderonce::events
