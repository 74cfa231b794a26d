#pragma once

#include "core/ids.hpp"
#include "core/json_writer.hpp"
#include "store/batch.hpp"

namespace orderonce::guard {

// A change that an operator made, written in the same transaction.
struct Action {
  static constexpr store::TableSpec kTable{"actions"};

  Id id = new_id();
  std::string action;  // a method and path, or a command
  std::string actor;   // as the operator named themselves
  std::string address;
  std::string order_no;
  std::string result;  // JSON. The request is not kept, since it may hold card keys.

  store::Key key() const { return id; }
  void columns(store::Columns& column);
};

// Once for its id, however often the command runs.
void record_action(store::Batch& batch, const Action& action);
void write_action(json::Writer& out, const Action& action);

}  // namespace orderonce::guard
