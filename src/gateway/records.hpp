#pragma once

#include "core/ids.hpp"
#include "store/audit.hpp"
#include "store/batch.hpp"
#include "store/schema.hpp"

namespace orderonce::gateway {

enum class State : std::uint8_t {
  in_flight,
  unknown,
  answered,
  freed,     // the backend did not act on it
  released,  // an operator says so
  closed,    // an operator says that it did
};
constexpr auto names_of(State /*tag*/) {
  return names("in_flight", "unknown", "answered", "freed", "released", "closed");
}

// One request that was let through. Rows are in order of time, so both of its writes fall on the table's last pages.
struct Record {
  static constexpr store::TableSpec kTable{"gateway_requests"};

  Id id = 0;
  std::int64_t owner = 0;  // random, and known only to the call that made the record
  store::Blob scoped_key;
  store::Blob content;
  store::Blob purchase;  // empty without `same_when`
  std::string caller;
  std::string sent_key;
  std::string request;  // the method and path
  // `freed` where a request must never block another: a notice, or one that is only observed.
  State if_unanswered = State::unknown;
  State state = State::in_flight;
  Instant lease_until;
  std::optional<Instant> settled_at;
  std::int64_t status = 0;
  std::int64_t answer_size = 0;  // zero if none was kept
  store::Blob answer;            // sealed; empty if it is a `LargeAnswer`
  std::string note;              // why it became unknown, or what the operator wrote
  bool has_aliases = false;

  store::Key key() const { return id; }
  void columns(store::Columns& column);

  // Of the key rows that lead to it, or once did.
  std::vector<std::string> digests() const {
    return purchase.bytes.empty() ? std::vector{scoped_key.bytes} : std::vector{scoped_key.bytes, purchase.bytes};
  }
  bool is_hot() const { return state == State::in_flight; }
  bool is_done() const { return state == State::answered || state == State::closed; }
};

// Leads from the digest of a key or a purchase to its latest record. It is the one row that a request writes at a
// random place, so it is small and is not written again when the request ends.
struct KeyRow {
  static constexpr store::TableSpec kTable{"gateway_keys"};

  store::Blob digest;
  Id request_id = 0;

  store::Key key() const { return digest.bytes; }
  void columns(store::Columns& column) { column.fixed("digest", digest).changing("request_id", request_id); }
};

// Leads from a key that was sent on a `content` route to the record that answers it. The content is that record's own
// key, for the window only, and any number of sent keys may come to share it.
struct AliasRow : KeyRow {
  static constexpr store::TableSpec kTable{"gateway_aliases"};
};

// Kept apart from its record, so that a batch of repeats does not load hundreds of them at once.
struct LargeAnswer {
  static constexpr store::TableSpec kTable{"gateway_large_answers", store::LockOrder::others, false};

  Id request_id = 0;
  store::Blob answer;

  store::Key key() const { return request_id; }
  void columns(store::Columns& column) { column.fixed("request_id", request_id).fixed("answer", answer); }
};

// The condition that finds the records of one state, which is its first argument.
std::string_view in_state(State state);

// Ends a record that is in flight or unknown.
Record& settle(store::Batch& batch, const Record& record, State state);
void keep_answer(store::Batch& batch, Record& settled, int status, const std::string& sealed);
// For a record in flight whose answer will not come. Raises the alert of an unknown outcome.
void give_up(store::Batch& batch, const Record& record, std::string_view cause);
// The node that gave a lease may have a longer setting than this one, as during a rolling change.
inline Millis longest_lease(Millis own) { return std::max<Millis>(own, 1min); }
void give_up_if_lapsed(store::Batch& batch, const Record& record, Millis lease);

const store::Schema& gateway_schema();
std::vector<store::Check> gateway_checks();

}  // namespace orderonce::gateway
