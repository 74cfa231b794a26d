#include "events/outbox.hpp"

namespace orderonce::events {

void emit(store::Batch& batch, std::string_view type, std::string data) {
  batch.insert(Event{.id = new_id(), .type = std::string(type), .data = std::move(data)});
}

const store::Schema& events_schema() {
  static const store::Schema schema{
      "events", {{"CREATE TABLE events (id {int} PRIMARY KEY, type {name} NOT NULL, data {text} NOT NULL) {table}"}}};
  return schema;
}

}  // namespace orderonce::events
