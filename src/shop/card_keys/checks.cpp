#include <fmt/core.h>

#include <map>

#include "shop/card_keys/routes.hpp"
#include "shop/orders/order.hpp"

namespace orderonce::shop {
namespace {

using store::Findings;
using store::Reader;

void check_batches(Reader& reader, Findings& findings) {
  report_rows(reader, findings, "the batch that begins at key {} has lost or gained keys",
              "SELECT b.first_key FROM key_batches b WHERE b.sold > b.stored_keys "
              "OR (b.state IN ('on_sale', 'sold_out') AND (b.stored_keys <> b.size OR (b.sold = b.size) <> (b.state = "
              "'sold_out'))) "
              "OR b.stored_keys <> (SELECT COUNT(*) FROM card_keys k WHERE k.id >= b.first_key AND k.id < b.first_key "
              "+ b.stored_keys)");
  report_rows(reader, findings, "card key {} is in the shop twice, or could be imported again",
              "SELECT k.id FROM key_batches b JOIN card_keys k ON k.id >= b.first_key AND k.id < b.first_key + b.size "
              "LEFT JOIN key_digests d ON d.digest = k.digest AND d.key_id = k.id WHERE d.digest IS NULL");
  report_rows(reader, findings, "product {} counts other keys than its batches hold",
              "SELECT p.sku FROM products p LEFT JOIN (SELECT sku, SUM(sold) AS sold, "
              "SUM(CASE WHEN state = 'on_sale' THEN size - sold ELSE 0 END) AS unsold FROM key_batches GROUP BY sku) b "
              "ON b.sku = p.sku WHERE p.kind = 'keys' AND (p.keys_left <> COALESCE(b.unsold, 0) "
              "OR p.supplied <> COALESCE(b.unsold + b.sold, 0))");
}

void check_deliveries(Reader& reader, Findings& findings) {
  report_rows(reader, findings, "the batch that begins at key {} counts other keys as sold than were delivered",
              "SELECT b.first_key FROM key_batches b WHERE b.sold <> (SELECT COUNT(*) FROM deliveries d "
              "WHERE d.key_id >= b.first_key AND d.key_id < b.first_key + b.sold AND d.sku = b.sku)");
  if (reader.integer("SELECT COUNT(*) FROM deliveries") != reader.integer("SELECT SUM(sold) FROM key_batches")) {
    findings.add("a key was delivered that no batch counts as sold");
  }
  report_rows(reader, findings, "card key {} went to an order that is not paid",
              "SELECT d.key_id FROM deliveries d LEFT JOIN orders o ON o.id = d.order_id AND o.kind = 'keys' "
              "AND o.paid_at IS NOT NULL WHERE o.id IS NULL");

  // A row for each order and product delivered, with an order's rows together.
  std::string order_no;
  std::map<std::string, std::int64_t> owed;
  const auto close_order = [&] {
    if (std::erase_if(owed, [](const auto& item) { return item.second != 0; }) > 0) {
      findings.add(fmt::format("order {} has more or fewer keys than it bought", order_no));
    }
    owed.clear();
  };
  reader.query(
      "SELECT o.order_no, o.items, d.sku, d.units FROM orders o LEFT JOIN (SELECT order_id, sku, COUNT(*) AS units "
      "FROM deliveries WHERE key_id NOT IN (SELECT dead_key_id FROM key_replacements) "
      "GROUP BY order_id, sku) d ON d.order_id = o.id WHERE o.kind = 'keys' AND o.paid_at IS NOT NULL "
      "ORDER BY o.id",
      {}, [&](store::Cells cells) {
        if (cells[0].bytes != order_no) {
          close_order();
          order_no = cells[0].bytes;
          std::vector<Item> items;
          unpack(cells[1].bytes, items);
          for (const Item& item : items) owed[item.sku] = item.quantity;
        }
        owed[std::string(cells[2].bytes)] -= cells[3].number;
      });
  close_order();
}

void check_replacements(Reader& reader, Findings& findings) {
  report_rows(reader, findings, "card key {} was not replaced by another of the same order and product",
              "SELECT r.dead_key_id FROM key_replacements r WHERE NOT EXISTS (SELECT 1 FROM deliveries d, deliveries n "
              "WHERE d.key_id = r.dead_key_id AND n.key_id = r.new_key_id AND n.key_id <> d.key_id "
              "AND n.order_id = d.order_id AND n.sku = d.sku AND d.sku = r.sku)");
  report_rows(reader, findings, "card key {} replaced more than one key",
              "SELECT new_key_id FROM key_replacements GROUP BY new_key_id HAVING COUNT(*) > 1");
}

}  // namespace

store::Check sealed_keys_check(const MasterKey& master) {
  return {"every card key opens with the master key",
          [sealer = Shop::key_sealer_from(master)](Reader& reader, Findings& findings) {
            reader.query("SELECT id, sealed FROM card_keys", {}, [&](store::Cells cells) {
              const std::string id = std::to_string(cells[0].number);
              if (!sealer.open(cells[1].bytes, id)) findings.add(fmt::format("card key {} cannot be read", id));
            });
          }};
}

std::vector<store::Check> card_key_checks() {
  return {{"card keys are conserved", check_batches},
          {"each paid order has its card keys, and no other has any", check_deliveries},
          {"each dead card key was replaced once", check_replacements}};
}

}  // namespace orderonce::shop
