#pragma once

#include "shop/card_keys/key_file.hpp"

namespace orderonce::shop {

using Keys = std::vector<std::string>;

// The keys, or the error's detail as the only element.
inline Keys read(std::string_view file, const KeyFileOptions& options = {}) {
  Keys keys;
  KeyFileView view;
  const auto done =
      read_key_file(file, options, view, [&](std::size_t, std::string_view key) { keys.emplace_back(key); });
  return done ? keys : Keys{"refused: " + done.error().detail};
}

inline std::string refusal(std::string_view file, const KeyFileOptions& options = {}) {
  const std::string first = read(file, options).front();
  return first.starts_with("refused: ") ? first : "";
}

}  // namespace orderonce::shop
