#include "shop/payments/cases.hpp"

#include "risk/alerts.hpp"

namespace orderonce::shop {

void Case::columns(store::Columns& column) {
  column.fixed("id", id)
      .fixed("kind", kind)
      .fixed("subject", subject)
      .fixed("order_no", order_no)
      .fixed("amount", amount)
      .fixed("detail", detail)
      .changing("state", state);
}

bool open_case(store::Batch& batch, Case opened) {
  if (!batch.select<Case>("subject = ? AND kind = ?", {opened.subject, opened.kind}).empty()) return false;
  opened.id = new_id();
  risk::raise_alert(batch,
                    {.kind = std::string(name_of(opened.kind)), .order_no = opened.order_no, .detail = opened.detail});
  batch.insert(std::move(opened));
  return true;
}

void write_case(json::Writer& out, const Case& shown) {
  out.field("id", format_id(shown.id))
      .field("kind", shown.kind)
      .field_or_null("order_no", shown.order_no)
      .field("amount", shown.amount)
      .field("detail", shown.detail)
      .field("state", shown.state)
      .field("created_at", time_of(shown.id));
}

}  // namespace orderonce::shop
