#pragma once

#include <algorithm>

#include "core/ids.hpp"
#include "core/json_writer.hpp"
#include "core/money.hpp"
#include "core/result.hpp"
#include "store/table.hpp"

namespace orderonce::shop {

enum class Kind : std::uint8_t { goods, keys, service };
constexpr auto names_of(Kind /*tag*/) { return names("goods", "keys", "service"); }

constexpr std::int64_t kMaxQuantity = 100'000;
constexpr std::int64_t kMaxStock = 1'000'000'000'000;
constexpr std::int64_t kWholeInBasisPoints = 10'000;

struct Product {
  static constexpr store::TableSpec kTable{"products", store::LockOrder::products};

  std::string sku;
  Kind kind = Kind::goods;
  std::string name;
  Money price = 0;
  std::int64_t max_quantity = 0;
  std::int64_t commission_bps = 0;
  std::string game;
  bool is_on_sale = true;
  // Units that no order holds; none if unlimited. Below zero when held card keys have been withdrawn.
  std::optional<std::int64_t> stock;
  // All the units that were ever put in, less those taken out, against which `audit` checks the stock.
  std::int64_t supplied = 0;
  // Card keys that are not delivered yet, held ones too, and the batch that they are taken from.
  std::int64_t keys_left = 0;
  Id key_batch = 0;

  std::optional<std::int64_t> low_stock;  // the threshold of its alert; none for the shop's
  // The last such alert, and the most that the stock has been since.
  std::optional<Instant> alerted_at;
  std::int64_t supplied_at_alert = 0;
  std::int64_t peak_stock = 0;

  bool has_free(std::int64_t units) const { return !stock || *stock >= units; }
  void move_stock(std::int64_t units) {
    stock = stock.value_or(0) + units;
    peak_stock = std::max(peak_stock, *stock);
  }
  void supply(std::int64_t units) {
    move_stock(units);
    supplied += units;
  }

  bool is_hot() const { return is_on_sale; }
  store::Key key() const { return sku; }
  void columns(store::Columns& column);
};

void write_product(json::Writer& out, const Product& product);
std::unexpected<Error> no_such_product();

}  // namespace orderonce::shop
