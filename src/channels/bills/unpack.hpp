#pragma once

#include <string>
#include <vector>

#include "core/result.hpp"

namespace orderonce::channels {

// Of a download, and of all that it unpacks to: about two million rows.
constexpr std::size_t kMaxBillSize = std::size_t{512} << 20;

// The contents of each file in a ZIP, or of a gzip file, or else the bytes as they are.
Result<std::vector<std::string>> unpack_download(std::string_view bytes);

}  // namespace orderonce::channels
