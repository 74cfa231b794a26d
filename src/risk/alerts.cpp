#include "risk/alerts.hpp"

#include "core/log.hpp"
#include "core/metrics.hpp"
#include "events/outbox.hpp"

namespace orderonce::risk {

void Alert::columns(store::Columns& column) {
  column.fixed("id", id)
      .fixed("kind", kind)
      .fixed("user_id", user_id)
      .fixed("order_no", order_no)
      .fixed("detail", detail);
}

void write_alert(json::Writer& out, const Alert& alert) {
  out.field("id", format_id(alert.id))
      .field("kind", alert.kind)
      .field_or_null("user_id", alert.user_id)
      .field_or_null("order_no", alert.order_no)
      .field("detail", alert.detail)
      .field("created_at", time_of(alert.id));
}

void raise_alert(store::Batch& batch, Alert alert) {
  events::emit(batch, "alert.raised", json::object_of(alert, write_alert));
  batch.after_commit([&raised = batch.insert(std::move(alert))] {
    metrics::counter("orderonce_alerts_total", "Alerts raised", {{"kind", raised.kind}}).Increment();
    log::warning(
        "alert",
        {{"kind", raised.kind}, {"user_id", raised.user_id}, {"order_no", raised.order_no}, {"detail", raised.detail}});
  });
}

}  // namespace orderonce::risk
