#include "guard/lists.hpp"
#include "risk/monitor.hpp"

namespace orderonce::risk {

void write_interception(json::Writer& out, const InterceptionRow& row) {
  out.field("id", format_id(row.id))
      .field_or_null("user_id", row.user_id)
      .field_or_null("address", row.address)
      .field_or_null("request_no", row.request_no)
      .field_or_null("order_no", row.order_no)
      .field("route", row.route)
      .field("reason", row.reason)
      .field("layer", row.layer)
      .field("cause", row.cause)
      .field("count", row.count)
      .field("created_at", time_of(row.id));
}

void add_risk_routes(guard::Api& api) {
  guard::serve_list<InterceptionRow>(api, "GET /admin/v1/interceptions", write_interception, {.filter = "user_id"});
  guard::serve_list<Alert>(api, "GET /admin/v1/alerts", write_alert, {.filter = "user_id"});
}

}  // namespace orderonce::risk
