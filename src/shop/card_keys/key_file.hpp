#pragma once

#include <functional>

#include "shop/card_keys/key_table.hpp"

namespace orderonce::shop {

constexpr std::size_t kMaxCardKeySize = 8192;
constexpr std::size_t kMaxKeysInFile = 10'000'000;

// Hands each key of a file to `take`, without the white space around it, and returns the line where the keys begin.
// An error names the line and the cause, never the key; the caller then drops what it has been handed.
Result<std::size_t> read_key_file(std::string_view bytes, const KeyFileOptions& options,
                                  const std::function<void(std::size_t line, std::string_view key)>& take);

}  // namespace orderonce::shop
