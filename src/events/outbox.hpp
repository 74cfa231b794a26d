#pragma once

#include "core/ids.hpp"
#include "store/batch.hpp"
#include "store/schema.hpp"

namespace orderonce::events {

// Something that happened, written in the transaction that made it happen. It stays here until it is filed in the
// journal, or, with no receiver, until it is retired.
struct Event {
  static constexpr store::TableSpec kTable{"events"};

  Id id = 0;
  std::string type;
  std::string data;  // a JSON object, with no card key in it

  store::Key key() const { return id; }
  void columns(store::Columns& column) { column.fixed("id", id).fixed("type", type).fixed("data", data); }
};

// Returns the id of its row.
Id emit(store::Batch& batch, std::string_view type, std::string data);

const store::Schema& events_schema();

}  // namespace orderonce::events
