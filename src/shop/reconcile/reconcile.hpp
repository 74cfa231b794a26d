#pragma once

#include <span>

#include "channels/bills/bill.hpp"
#include "store/reader.hpp"

namespace orderonce::shop {

struct DailyBill {
  std::string name;  // of its file
  Instant day;       // when that begins
  channels::Bill bill;
};

struct Difference {
  enum class Kind : std::uint8_t {
    incomplete_bill,
    missing_in_shop,
    missing_in_bill,
    amount_differs,
    order_differs,
    state_differs,
    repeated_in_bill,
    near_midnight,  // no fault yet: it may be in the bill of a day that was not given
  };

  Kind kind{};
  std::string detail;
};
constexpr auto names_of(Difference::Kind /*tag*/) {
  return names("incomplete_bill", "missing_in_shop", "missing_in_bill", "amount_differs", "order_differs",
               "state_differs", "repeated_in_bill", "near_midnight");
}

struct Reconciliation {
  std::int64_t agreeing_payments = 0;
  std::int64_t agreeing_refunds = 0;
  std::vector<Difference> differences;
};

// Compares one channel's bills with the payments and refunds that the shop has recorded. It changes nothing.
Reconciliation reconcile(store::Reader& reader, std::string_view channel, std::span<const DailyBill> bills);

}  // namespace orderonce::shop
