#pragma once

#include "events/journal.hpp"
#include "events/transport.hpp"

namespace orderonce::events {

struct Health {
  std::optional<Instant> last_sent_at;
  std::optional<Instant> failing_since;  // with no success after it
  std::string last_error;
};

// How far a receiver has got. The row outlives its settings, so that taking them out loses nothing at once.
struct Receiver {
  static constexpr store::TableSpec kTable{"event_receivers", store::LockOrder::first};

  Id id = 0;
  ReceiverKind kind{};
  std::string name;
  Id began_after = 0;  // it is owed nothing up to this position
  Id done_until = 0;   // each event up to this position is sent, or has a `Retry`
  Id revision = 0;     // new whenever `done_until` is set, so that a sender notices another's change
  Instant seen_at;     // when a node last had it in its settings
  Health health;

  store::Key key() const { return id; }
  void columns(store::Columns& column);
};

// An event that one receiver is owed outside the journal's order: it failed, or an operator asked for it again. It
// holds a copy, so the journal can be retired past it.
struct Retry {
  static constexpr store::TableSpec kTable{"event_retries"};

  std::string retry_key;
  Id receiver_id = 0;
  Message message;
  std::int64_t attempts = 0;
  std::optional<Instant> due_at;  // none: an operator has discarded it
  std::string last_error;

  static std::string key_for(Id receiver_id, std::string_view event_id) {
    return format_id(receiver_id).append(event_id);
  }
  static Retry of(Id receiver_id, const Message& message) {
    return {.retry_key = key_for(receiver_id, message.id), .receiver_id = receiver_id, .message = message};
  }

  store::Key key() const { return retry_key; }
  void columns(store::Columns& column);
};

// The receivers in this node's settings.
using Configured = std::span<const ReceiverSettings>;

const ReceiverSettings* settings_of(const Receiver& receiver, Configured configured);

// The row of each, in order. A new one is owed what happens from now on, unless it replaces one that has gone.
std::vector<Receiver> enrol(store::Batch& batch, Configured configured);

std::vector<Receiver> read_receivers(store::Reader& reader);

struct Unsent {
  Backlog all;
  std::int64_t retrying = 0;
};
Unsent count_unsent(store::Reader& reader, const Receiver& receiver);

// Deletes some of the old events that nobody is owed, and receivers that have long been in no node's settings.
// True if there is more.
bool retire_events(store::Batch& batch, Configured configured, Millis retention);

}  // namespace orderonce::events
