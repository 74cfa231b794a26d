#include <fmt/core.h>

#include <map>

#include "shop/catalogue/coupon.hpp"
#include "shop/orders/order.hpp"
#include "shop/orders/routes.hpp"

namespace orderonce::shop {
namespace {

using store::Findings;
using store::Reader;
using Counts = std::map<std::string, std::int64_t>;

constexpr std::string_view kHoldsStock = "status NOT IN ('cancelled', 'expired') AND failure IS NULL";

void check_keys(Reader& reader, Findings& findings) {
  report_rows(reader, findings, "order {} shares its buyer and key with another",
              "SELECT MIN(order_no) FROM orders GROUP BY request_key HAVING COUNT(*) > 1");
}

void check_order(const Order& order, Findings& findings) {
  const auto fault = [&](std::string_view what) { findings.add(fmt::format("order {} {}", order.order_no, what)); };
  // In floating point, which holds every valid total exactly and cannot overflow on a damaged one.
  double total = 0;
  for (const Item& item : order.items)
    total += static_cast<double>(item.unit_price) * static_cast<double>(item.quantity);
  if (order.amount < 0 || order.discount < 0 ||
      static_cast<double>(order.amount) + static_cast<double>(order.discount) != total) {
    fault("has an amount that its items and discount do not give");
  }
  if (order_id_in(order.order_no) != order.id) fault("cannot be found by its number");
  if (order.request_key != request_key_for(order.request_no(), order.user_id)) fault("has another buyer's key");
  if (order.status == Status::pending && !order.due_at) fault("is pending and will never expire");
  if (order.paid_at.has_value() != (!order.is_closed_unpaid() && order.status != Status::pending)) {
    fault("has a status that does not fit its time of payment");
  }
}

void check_orders(Reader& reader, Findings& findings) {
  reader.each<Order>("1 = 1", {}, [&](const Order& order) { check_order(order, findings); });
  report_rows(
      reader, findings, "order {} is not on its buyer's list",
      "SELECT order_no FROM orders WHERE id NOT IN (SELECT previous_id FROM orders) "
      "AND NOT EXISTS (SELECT 1 FROM buyers b WHERE b.user_id = orders.user_id AND b.last_order_id = orders.id)");
  report_rows(reader, findings, "the order before {} is missing",
              "SELECT o.order_no FROM orders o LEFT JOIN orders p ON p.id = o.previous_id AND p.user_id = o.user_id "
              "WHERE o.previous_id <> 0 AND p.id IS NULL");
  report_rows(reader, findings, "the last order of buyer {} is missing",
              "SELECT b.user_id FROM buyers b LEFT JOIN orders o ON o.id = b.last_order_id "
              "WHERE o.id IS NULL AND b.last_order_id <> 0");
  report_rows(reader, findings, "the list of blocked buyers is wrong about {}",
              "SELECT b.user_id FROM buyers b LEFT JOIN blocks k ON k.user_id = b.user_id "
              "WHERE b.blocked <> (k.user_id IS NOT NULL)");
}

void check_stock(Reader& reader, Findings& findings) {
  Counts taken;
  reader.query(fmt::format("SELECT items FROM orders WHERE {}", kHoldsStock), {}, [&](store::Cells cells) {
    std::vector<Item> items;
    unpack(cells[0].bytes, items);
    for (const Item& item : items) taken[item.sku] += item.quantity;
  });
  reader.query("SELECT sku FROM key_replacements", {},
               [&](store::Cells cells) { ++taken[std::string(cells[0].bytes)]; });
  reader.each<Product>("1 = 1", {}, [&](const Product& product) {
    const std::int64_t units = taken[product.sku];
    taken.erase(product.sku);
    const bool is_oversold = product.stock.value_or(0) < 0 && product.kind != Kind::keys;
    if (product.stock ? is_oversold || *product.stock != product.supplied - units : product.supplied != 0) {
      findings.add(fmt::format("product {} was supplied {} units and orders hold {}, but its stock is {}", product.sku,
                               product.supplied, units, product.stock ? std::to_string(*product.stock) : "unlimited"));
    }
  });
  for (const auto& [sku, units] : taken) findings.add(fmt::format("product {} is in orders, but is missing", sku));
}

void check_coupons(Reader& reader, Findings& findings) {
  Counts unexplained;
  reader.query(fmt::format("SELECT coupon, user_id FROM orders WHERE coupon <> '' AND {}", kHoldsStock), {},
               [&](store::Cells cells) {
                 --unexplained[std::string(cells[0].bytes)];
                 --unexplained[CouponUse::key_for(cells[0].bytes, cells[1].bytes)];
               });
  reader.each<Coupon>("1 = 1", {}, [&](const Coupon& coupon) { unexplained[coupon.code] += coupon.uses; });
  reader.each<CouponUse>("1 = 1", {}, [&](const CouponUse& use) { unexplained[use.code_and_buyer] += use.uses; });
  for (const auto& [name, uses] : unexplained) {
    if (uses != 0) findings.add(fmt::format("the uses of coupon {} differ from its orders by {}", name, uses));
  }
}

}  // namespace

std::vector<store::Check> order_checks() {
  return {{"one order for each buyer and key", check_keys},
          {"every order adds up, and can be found", check_orders},
          {"stock is conserved", check_stock},
          {"coupon uses match the orders", check_coupons}};
}

}  // namespace orderonce::shop
