#include "shop/card_keys/export.hpp"

#include "core/csv.hpp"
#include "shop/card_keys/batches.hpp"
#include "shop/card_keys/delivery.hpp"

namespace orderonce::shop {

Result<std::string> export_keys(const Shop& shop, store::Reader& reader, const std::string& sku, ExportedKeys which,
                                bool as_csv) {
  if (auto checked = check_sells_keys(reader, sku); !checked) return fail(checked);

  std::string file;
  if (as_csv) csv::append_row(file += csv::kSignature, {"key", "batch_id", "order_no"});
  for (const KeyBatch& batch : reader.select<KeyBatch>("sku = ? ORDER BY id", {sku})) {
    const bool is_sold = which == ExportedKeys::sold;
    if (!is_sold && batch.state != BatchState::on_sale) continue;
    const std::string batch_id = csv::text_cell(format_id(batch.id));
    reader.query(
        "SELECT k.id, k.sealed, o.order_no FROM card_keys k LEFT JOIN deliveries d ON d.key_id = k.id "
        "LEFT JOIN orders o ON o.id = d.order_id WHERE k.id >= ? AND k.id < ? ORDER BY k.id",
        {batch.first_key + (is_sold ? 0 : batch.sold), batch.first_key + (is_sold ? batch.sold : batch.size)},
        [&](store::Cells cells) {
          const std::string key = open_card_key(shop, cells[0].number, cells[1].bytes);
          if (as_csv) {
            csv::append_row(file, {csv::text_cell(key), batch_id, csv::text_cell(cells[2].bytes)});
          } else {
            file.append(key) += '\n';
          }
        });
  }
  return file;
}

}  // namespace orderonce::shop
