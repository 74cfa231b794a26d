#pragma once

#include "core/json_writer.hpp"
#include "shop/card_keys/key_file.hpp"

namespace orderonce::shop {

// The top of a file as it was read, so that an operator can choose its charset, sheet and columns. It shows keys.
void write_preview(json::Writer& out, const KeyFileView& view);

}  // namespace orderonce::shop
