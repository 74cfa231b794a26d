#pragma once

#include "shop/shop.hpp"

namespace orderonce::shop {

enum class ExportedKeys : std::uint8_t { unsold, sold };
constexpr auto names_of(ExportedKeys /*tag*/) { return names("unsold", "sold"); }

// A product's keys as a file that `KeyImport` reads back: a key a line, or CSV with each key's batch and order.
Result<std::string> export_keys(const Shop& shop, store::Reader& reader, const std::string& sku, ExportedKeys which,
                                bool as_csv);

}  // namespace orderonce::shop
