#pragma once

#include "core/ids.hpp"
#include "core/json_writer.hpp"
#include "core/money.hpp"
#include "store/batch.hpp"

namespace orderonce::shop {

enum class CaseKind : std::uint8_t { payment_mismatch, refund_mismatch, refund_failed };
constexpr auto names_of(CaseKind /*tag*/) { return names("payment_mismatch", "refund_mismatch", "refund_failed"); }

enum class CaseState : std::uint8_t { open, resolved };
constexpr auto names_of(CaseState /*tag*/) { return names("open", "resolved"); }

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

  store::Key key() const { return id; }
  void columns(store::Columns& column);
};

// Opens it and raises an alert, unless there is one of that kind for its subject. True if it is new.
bool open_case(store::Batch& batch, Case opened);
void write_case(json::Writer& out, const Case& shown);

}  // namespace orderonce::shop
