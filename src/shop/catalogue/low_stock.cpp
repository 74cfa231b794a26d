#include "shop/catalogue/low_stock.hpp"

#include <fmt/core.h>

#include "risk/alerts.hpp"
#include "shop/catalogue/product.hpp"

namespace orderonce::shop {
namespace {

// Orders and cancellations can carry the stock across its threshold all day.
constexpr Millis kQuietTime = 1h;
constexpr std::size_t kAlertsPerStep = 100;

bool needs_alert(const Product& product, std::int64_t usual_threshold, Instant time) {
  const std::int64_t threshold = product.low_stock.value_or(usual_threshold);
  const bool has_crossed = product.stock && *product.stock <= threshold && product.peak_stock > threshold;
  const bool is_news = !product.alerted_at || time >= *product.alerted_at + kQuietTime ||
                       product.supplied - product.supplied_at_alert > threshold;
  return threshold > 0 && product.is_on_sale && has_crossed && is_news;
}

void raise_low_stock(store::Batch& batch, Product& product) {
  product.alerted_at = batch.now();
  product.supplied_at_alert = product.supplied;
  product.peak_stock = std::max<std::int64_t>(product.stock.value_or(0), 0);
  risk::raise_alert(
      batch, {.kind = "low_stock", .detail = fmt::format("product {} has {} left", product.sku, product.peak_stock)});
}

}  // namespace

Task<Result<bool>> report_low_stock(const Shop& shop) {
  const std::int64_t usual = shop.settings.low_stock;
  const auto low = co_await shop.store.read([&](store::Reader& reader) -> Result<std::vector<std::string>> {
    std::vector<std::string> skus;
    reader.each<Product>("stock <= COALESCE(low_stock, ?) AND peak_stock > COALESCE(low_stock, ?)", {usual, usual},
                         [&](const Product& product) {
                           if (skus.size() < kAlertsPerStep && needs_alert(product, usual, now()))
                             skus.push_back(product.sku);
                         });
    return skus;
  });
  if (!low) co_return fail(low);
  if (low->empty()) co_return false;
  co_return co_await shop.store.write([&](store::Batch& batch) -> Result<bool> {
    for (const std::string& sku : *low) batch.want<Product>(sku);
    for (const std::string& sku : *low) {
      const auto& product = batch.get<Product>(sku);
      if (needs_alert(product, usual, batch.now())) raise_low_stock(batch, batch.edit(product));
    }
    return low->size() == kAlertsPerStep;
  });
}

}  // namespace orderonce::shop
