#pragma once

#include <functional>

#include "shop/card_keys/key_table.hpp"

namespace orderonce::shop {

constexpr std::size_t kMaxCardKeySize = 8192;
constexpr std::size_t kMaxKeysInFile = 10'000'000;
// A small file can stand for far more, through a workbook's shared texts or a column that is named many times.
constexpr std::size_t kMaxSizeOfKeys = std::size_t{512} << 20;

// How a file was read, as far as reading got. It holds keys, so it is never stored or logged.
struct KeyFileView {
  KeyFormat format = KeyFormat::text;
  std::string charset;  // empty for a workbook
  std::string sheet;
  std::vector<std::string> sheets;  // those that are visible
  KeyTable table;
  std::vector<std::string> first_keys;
  std::size_t first_key_line = 0;
};

using TakeKey = std::function<void(std::size_t line, std::string_view key)>;

// Hands each key of a file to `take`, without the white space around it. An error names the line and the cause, never
// the key; the caller then drops what it has been handed.
Result<void> read_key_file(std::string_view bytes, KeyFileOptions options, KeyFileView& view, const TakeKey& take);

}  // namespace orderonce::shop
