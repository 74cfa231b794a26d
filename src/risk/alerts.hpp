#pragma once

#include "core/ids.hpp"
#include "core/json_writer.hpp"
#include "store/batch.hpp"

namespace orderonce::risk {

// Something that an operator should look at.
struct Alert {
  static constexpr store::TableSpec kTable{"alerts"};

  Id id = new_id();
  std::string kind;
  std::string user_id;
  std::string order_no;
  std::string detail;

  store::Key key() const { return id; }
  void columns(store::Columns& column);
};

// Stores it, and emits `alert.raised`.
void raise_alert(store::Batch& batch, Alert alert);
void write_alert(json::Writer& out, const Alert& alert);

}  // namespace orderonce::risk
