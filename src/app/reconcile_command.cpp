#include <fmt/core.h>

#include <algorithm>

#include "app/commands.hpp"
#include "app/features.hpp"
#include "app/storage.hpp"
#include "channels/bills/cells.hpp"
#include "channels/bills/unpack.hpp"
#include "shop/reconcile/reconcile.hpp"
#include "store/transfer.hpp"

namespace orderonce::app {
namespace {

using channels::format_bill_day;

std::optional<Instant> day_given(const ReconcileOptions& options) {
  if (options.date.empty()) return std::nullopt;
  const auto time = channels::parse_bill_time(options.date);
  if (!time) throw Fatal("--date must be a day such as 2027-01-31");
  return channels::bill_day_of(*time);
}

shop::DailyBill load_bill(const std::string& file, const ReconcileOptions& options) {
  const auto given = day_given(options);
  auto bill = channels::read_bill(options.channel, read_file(file, channels::kMaxBillSize), options.charset);
  if (!bill) throw Fatal(fmt::format("{}: {}", file, bill.error().detail));
  const auto day = bill->rows.empty() ? given : bill->day();
  if (!day) throw Fatal(file + " has no rows to tell its day by; give --date");
  // Among several bills, the date is for the one that has no rows.
  if (given && day != given && options.files.size() == 1) {
    throw Fatal(fmt::format("{} is the bill of {}, not of {}", file, format_bill_day(*day), options.date));
  }
  return {.name = file, .day = *day, .bill = std::move(*bill)};
}

void describe(const shop::DailyBill& daily) {
  const channels::Bill& bill = daily.bill;
  fmt::print("{}: {} rows, the bill of {} (UTC+8){}{}\n", daily.name, bill.rows.size(), format_bill_day(daily.day),
             bill.lists_refunds ? "" : ", payments only", bill.lists_payments ? "" : ", refunds only");
  const auto strays =
      std::ranges::count_if(bill.rows, [&](const auto& row) { return channels::bill_day_of(row.time) != daily.day; });
  if (strays > 0) fmt::print("  {} rows are of other days, which are not searched for what the bill lacks\n", strays);
}

}  // namespace

int reconcile(const std::string& config_file, const ReconcileOptions& options) {
  const auto database = open_existing_database(load_config(config_file));
  const auto connection = database->connect(store::Purpose::maintenance);
  store::require_whole(*connection, all_schemas());
  store::require_current(*connection, all_schemas());
  std::vector<shop::DailyBill> bills;
  bills.reserve(options.files.size());
  for (const std::string& file : options.files) bills.push_back(load_bill(file, options));

  connection->begin_snapshot();
  store::Reader reader(*connection);
  const shop::Reconciliation result = shop::reconcile(reader, options.channel, bills);
  connection->rollback();

  std::ranges::for_each(bills, describe);
  for (const auto& [kind, detail] : result.differences) fmt::print("{:<17} {}\n", name_of(kind), detail);
  const auto undecided =
      std::ranges::count(result.differences, shop::Difference::Kind::near_midnight, &shop::Difference::kind);
  const auto faults = std::ssize(result.differences) - undecided;
  fmt::print("Agreeing: {} payments, {} refunds. Differences: {}.\n", result.agreeing_payments, result.agreeing_refunds,
             faults);
  if (undecided > 0) fmt::print("Near midnight: {}. Add the neighbouring day's bill to decide them.\n", undecided);
  return faults == 0 ? 0 : 1;
}

}  // namespace orderonce::app
