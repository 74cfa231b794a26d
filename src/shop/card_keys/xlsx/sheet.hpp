#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "shop/card_keys/xlsx/cells.hpp"
#include "shop/card_keys/xlsx/package.hpp"

namespace orderonce::shop::xlsx {

struct Row {
  std::size_t line;  // as the spreadsheet numbers it
  std::span<const Cell> cells;
  bool is_hidden;
};
// False if it wants no more.
using TakeRow = std::function<bool(const Row&)>;

// The texts that cells name by number.
class SharedTexts {
 public:
  Result<void> read(Package& package, std::string_view part);
  std::optional<std::string_view> find(std::string_view number) const;

 private:
  std::string all_;
  std::vector<std::uint32_t> ends_;
};

// Hands on each row that is not empty. `formats` has one for each style.
Result<void> read_sheet(Package& package, std::string_view part, const SharedTexts& texts,
                        std::span<const Format> formats, const TakeRow& take);

}  // namespace orderonce::shop::xlsx
