#include "shop/payments/cases.hpp"

#include "risk/alerts.hpp"

namespace orderonce::shop {
namespace {

const Case* case_like(store::Batch& batch, const Case& other) {
  const auto found = batch.select<Case>("subject = ? AND kind = ?", {other.subject, other.kind});
  return found.empty() ? nullptr : found.front();
}

void put_case(store::Batch& batch, Case opened, const Case* earlier) {
  opened.id = earlier == nullptr ? new_id() : earlier->id;
  risk::raise_alert(batch,
                    {.kind = std::string(name_of(opened.kind)), .order_no = opened.order_no, .detail = opened.detail});
  if (earlier == nullptr) {
    batch.insert(std::move(opened));
  } else {
    batch.edit(*earlier) = std::move(opened);
  }
}

}  // namespace

void Case::columns(store::Columns& column) {
  column.fixed("id", id)
      .fixed("kind", kind)
      .fixed("subject", subject)
      .changing("order_no", order_no)
      .changing("amount", amount)
      .changing("detail", detail)
      .changing("state", state)
      .changing("action_taken", action)
      .changing("note", note)
      .changing("resolved_at", resolved_at);
}

std::vector<Action> Case::possible_actions() const {
  if (state == CaseState::resolved) return {};
  if (kind == CaseKind::payment_mismatch) return {Action::refund, Action::dismiss};
  if (kind == CaseKind::refund_mismatch) return {Action::dismiss};
  if (kind == CaseKind::refund_failed) return {Action::retry, Action::mark_paid_out, Action::dismiss};
  // A pending refund cannot be dismissed: it would hold its amount for ever, out of sight.
  return {Action::retry, Action::mark_paid_out, Action::mark_failed};
}

bool open_case(store::Batch& batch, Case opened) {
  const Case* earlier = case_like(batch, opened);
  if (earlier != nullptr && (opened.is_mismatch() || earlier->state == CaseState::open)) return false;
  put_case(batch, std::move(opened), earlier);
  return true;
}

void open_case_anew(store::Batch& batch, Case opened) {
  const Case* earlier = case_like(batch, opened);
  put_case(batch, std::move(opened), earlier);
}

void close_case(store::Batch& batch, const Case& closed, std::optional<Action> action, std::string_view note) {
  Case& changed = batch.edit(closed);
  changed.state = CaseState::resolved;
  changed.action = action;
  changed.note = note;
  changed.resolved_at = batch.now();
}

void close_refund_cases(store::Batch& batch, std::string_view refund_no) {
  for (const Case* found : batch.select<Case>("subject = ?", {refund_no})) {
    if (found->state == CaseState::open && !found->is_mismatch()) close_case(batch, *found, std::nullopt, "");
  }
}

void write_case(json::Writer& out, const Case& shown) {
  out.field("id", format_id(shown.id))
      .field("kind", shown.kind)
      .field_or_null("order_no", shown.order_no)
      .field("amount", shown.amount)
      .field("detail", shown.detail)
      .field("state", shown.state)
      .field("created_at", time_of(shown.id))
      .field_or_null("refund_no", shown.kind == CaseKind::payment_mismatch ? "" : shown.subject)
      .field("action", shown.action)
      .field_or_null("note", shown.note)
      .field("resolved_at", shown.resolved_at);
  out.name("actions").begin_array();
  for (const Action action : shown.possible_actions()) out.value(action);
  out.end_array();
}

}  // namespace orderonce::shop
