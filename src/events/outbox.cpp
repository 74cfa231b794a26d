#include "events/outbox.hpp"

namespace orderonce::events {
namespace {

constexpr std::string_view kEvents = R"(CREATE TABLE events (
  id {int} PRIMARY KEY,
  type {name} NOT NULL,
  data {text} NOT NULL
) {table})";

constexpr std::string_view kJournal = R"(CREATE TABLE event_journal (
  id {int} PRIMARY KEY,
  last_position {int} NOT NULL,
  total {int} NOT NULL
) {table})";

// The long column is last, so that a search reads the others without it.
constexpr std::string_view kPages = R"(CREATE TABLE event_pages (
  id {int} PRIMARY KEY,
  total {int} NOT NULL,
  lowest_event {int} NOT NULL,
  lowest_order {int} NOT NULL,
  highest_order {int} NOT NULL,
  entries {text} NOT NULL
) {table})";

constexpr std::string_view kReceivers = R"(CREATE TABLE event_receivers (
  id {int} PRIMARY KEY,
  kind {name} NOT NULL,
  name {name} NOT NULL,
  began_after {int} NOT NULL,
  done_until {int} NOT NULL,
  revision {int} NOT NULL,
  seen_at {int} NOT NULL,
  last_sent_at {int},
  failing_since {int},
  last_error {text} NOT NULL
) {table})";

constexpr std::string_view kRetries = R"(CREATE TABLE event_retries (
  retry_key {name} PRIMARY KEY,
  receiver_id {int} NOT NULL,
  event_id {name} NOT NULL,
  type {name} NOT NULL,
  data {text} NOT NULL,
  attempts {int} NOT NULL,
  due_at {int},
  last_error {text} NOT NULL
) {keyed_table})";

}  // namespace

Id emit(store::Batch& batch, std::string_view type, std::string data) {
  return batch.insert(Event{.id = new_id(), .type = std::string(type), .data = std::move(data)}).id;
}

const store::Schema& events_schema() {
  static const store::Schema schema{"events",
                                    {{
                                        kEvents,
                                        kJournal,
                                        kPages,
                                        kReceivers,
                                        kRetries,
                                        "CREATE INDEX event_retries_by_time ON event_retries (receiver_id, due_at)",
                                    }}};
  return schema;
}

}  // namespace orderonce::events
