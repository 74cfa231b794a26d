#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/money.hpp"
#include "core/result.hpp"
#include "core/time.hpp"

namespace orderonce::channels {

struct BillRow {
  enum class Outcome : std::uint8_t { succeeded, processing, failed };

  std::size_t line = 0;
  bool is_refund = false;
  Outcome outcome = Outcome::succeeded;
  std::string transaction_id;
  std::string merchant_order_no;
  std::string refund_no;
  Money amount = 0;  // never negative
  Instant time;
};

// What a channel says happened on one day.
struct Bill {
  std::vector<BillRow> rows;
  // WeChat also has bills of payments alone and of refunds alone.
  bool lists_payments = true;
  bool lists_refunds = true;
  // The number of rows that its totals give. None if it ends before them.
  std::optional<std::int64_t> stated_rows;

  // The start of the day that most rows are of.
  std::optional<Instant> day() const;
};

// Reads a download of "wechat" or "alipay". An empty `charset` is the channel's own. An error names the line.
Result<Bill> read_bill(std::string_view channel, std::string_view download, const std::string& charset);

}  // namespace orderonce::channels
