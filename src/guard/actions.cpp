#include "guard/actions.hpp"

namespace orderonce::guard {

void Action::columns(store::Columns& column) {
  column.fixed("id", id)
      .fixed("action", action)
      .fixed("actor", actor)
      .fixed("address", address)
      .fixed("order_no", order_no)
      .fixed("result", result);
}

void record_action(store::Batch& batch, const Action& action) {
  if (batch.find<Action>(action.id) == nullptr) batch.insert(action);
}

void write_action(json::Writer& out, const Action& action) {
  out.field("id", format_id(action.id))
      .field("action", action.action)
      .field_or_null("actor", action.actor)
      .field_or_null("address", action.address)
      .field_or_null("order_no", action.order_no)
      .field("created_at", time_of(action.id));
  out.name("result").raw(action.result);
}

}  // namespace orderonce::guard
