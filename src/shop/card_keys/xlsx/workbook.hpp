#pragma once

#include "shop/card_keys/xlsx/sheet.hpp"

namespace orderonce::shop::xlsx {

// Whether a file begins as a workbook of any age does, or as another ZIP.
bool is_packed(std::string_view bytes);

// An .xlsx file, which must outlive it.
class Workbook {
 public:
  struct Sheet {
    std::string name;
    std::string part;
    bool is_hidden = false;
  };

  // An error says what the file is instead, such as an old .xls or one with a password.
  static Result<Workbook> open(std::string_view bytes);

  // Those with cells, in the order of their tabs.
  const std::vector<Sheet>& sheets() const { return sheets_; }
  // By name, or else by number from 1 among the visible ones. With no choice, the first of those.
  Result<const Sheet*> choose(std::string_view choice) const;
  Result<void> read(const Sheet& sheet, const TakeRow& take) const;
  // Whether another visible sheet may hold something.
  bool has_cells_beside(const Sheet& sheet) const;

 private:
  explicit Workbook(std::string_view bytes) : package_(bytes) {}

  Result<void> load();

  Package package_;
  std::vector<Sheet> sheets_;
  SharedTexts texts_;
  std::vector<Format> formats_;
};

}  // namespace orderonce::shop::xlsx
