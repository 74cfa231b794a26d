#include "shop/card_keys/preview.hpp"

#include <algorithm>

namespace orderonce::shop {
namespace {

constexpr std::size_t kShownColumns = 50;
constexpr std::size_t kShownSize = 200;

std::string shortened(std::string_view text) {
  if (text.size() <= kShownSize) return std::string(text);
  std::size_t end = kShownSize;
  while ((static_cast<unsigned char>(text[end]) & 0xC0U) == 0x80) --end;  // inside a character
  return std::string(text.substr(0, end)) + "…";
}

// As many as `count`, with empty ones after the last.
void write_texts(json::Writer& out, std::string_view member, std::span<const std::string> texts, std::size_t count) {
  out.name(member).begin_array();
  for (std::size_t i = 0; i < count; ++i) out.value(i < texts.size() ? shortened(texts[i]) : "");
  out.end_array();
}

}  // namespace

void write_preview(json::Writer& out, const KeyFileView& view) {
  const KeyTable& table = view.table;
  std::size_t width = 0;
  for (const SampleRow& row : table.sample) width = std::clamp(row.cells.size(), width, kShownColumns);
  const auto header = std::ranges::find(table.sample, table.header_line, &SampleRow::line);
  const bool has_header = header != table.sample.end();

  out.field("format", view.format).field_or_null("charset", view.charset).field_or_null("sheet", view.sheet);
  write_texts(out, "sheets", view.sheets, view.sheets.size());
  out.field("header_line", has_header ? std::optional<std::int64_t>(header->line) : std::nullopt);
  write_texts(out, "columns", has_header ? std::span(header->cells) : std::span<const std::string>(), width);
  out.name("key_columns").begin_array();
  for (const std::size_t column : table.columns) out.value(static_cast<std::int64_t>(column + 1));
  out.end_array().objects("rows", table.sample, [&](json::Writer& row_out, const SampleRow& row) {
    write_texts(row_out.field("line", static_cast<std::int64_t>(row.line)), "cells", row.cells, width);
  });
  write_texts(out, "keys", view.first_keys, view.first_keys.size());
}

}  // namespace orderonce::shop
