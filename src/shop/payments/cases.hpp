#pragma once

#include "core/ids.hpp"
#include "core/json_writer.hpp"
#include "core/money.hpp"
#include "store/batch.hpp"

namespace orderonce::shop {

enum class CaseKind : std::uint8_t { payment_mismatch, refund_mismatch, refund_failed, refund_overdue, refund_stuck };
constexpr auto names_of(CaseKind /*tag*/) {
  return names("payment_mismatch", "refund_mismatch", "refund_failed", "refund_overdue", "refund_stuck");
}

enum class CaseState : std::uint8_t { open, resolved };
constexpr auto names_of(CaseState /*tag*/) { return names("open", "resolved"); }

// What an operator can do about a case.
enum class Action : std::uint8_t { refund, retry, mark_paid_out, mark_failed, dismiss };
constexpr auto names_of(Action /*tag*/) { return names("refund", "retry", "mark_paid_out", "mark_failed", "dismiss"); }

// Money that needs a person.
struct Case {
  static constexpr store::TableSpec kTable{"cases"};

  Id id = 0;
  CaseKind kind{};
  std::string subject;  // a payment's key or a refund's number
  std::string order_no;
  Money amount = 0;
  std::string detail;
  CaseState state = CaseState::open;
  std::optional<Action> action;  // none if it is open, or its refund settled by itself
  std::string note;
  std::optional<Instant> resolved_at;

  bool is_mismatch() const { return kind == CaseKind::payment_mismatch || kind == CaseKind::refund_mismatch; }
  std::vector<Action> possible_actions() const;

  store::Key key() const { return id; }
  void columns(store::Columns& column);
};

// Opens it and raises an alert, unless there is one of that kind for its subject. True if it is new.
// A refund can go wrong again after it was retried, so its case is opened again; a mismatch's is not.
bool open_case(store::Batch& batch, Case opened);
// For news that no earlier case of that kind and subject may hide: it takes that case's place.
void open_case_anew(store::Batch& batch, Case opened);
void close_case(store::Batch& batch, const Case& closed, std::optional<Action> action, std::string_view note);
// The refund has moved on, so its being failed, overdue or stuck no longer needs a person.
void close_refund_cases(store::Batch& batch, std::string_view refund_no);
void write_case(json::Writer& out, const Case& shown);

}  // namespace orderonce::shop
