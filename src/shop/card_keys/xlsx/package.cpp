#include "shop/card_keys/xlsx/package.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <expat.h>
#include <fmt/core.h>
#include <malloc.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>

#include "core/text.hpp"

namespace orderonce::shop::xlsx {
namespace {

// libarchive holds the whole directory of a ZIP in memory.
constexpr std::size_t kMaxParts = 10'000;
// Expat needs 200 KiB. This one limit stops endless tags, deep nesting and floods of names alike.
constexpr std::size_t kMaxParserMemory = 4 << 20;

thread_local std::size_t parser_memory = 0;

void* resize_block(void* block, std::size_t size) {
  const std::size_t of_others = parser_memory - malloc_usable_size(block);
  void* resized = of_others + size <= kMaxParserMemory ? std::realloc(block, size) : nullptr;
  if (resized != nullptr) parser_memory = of_others + malloc_usable_size(resized);
  return resized;
}

void free_block(void* block) {
  parser_memory -= malloc_usable_size(block);
  std::free(block);
}

std::string_view local_name(std::string_view name) { return name.substr(name.find(':') + 1); }

template <class Tell>
void tell(void* context, Tell event) {
  auto& reader = *static_cast<PartReader*>(XML_GetUserData(static_cast<XML_Parser>(context)));
  if (reader.has_stopped()) return;
  event(reader);
  if (reader.has_stopped()) XML_StopParser(static_cast<XML_Parser>(context), XML_FALSE);
}

using XmlParser = std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)>;

XmlParser parser_for(PartReader& reader) {
  static constexpr XML_Memory_Handling_Suite kMemory{[](std::size_t size) { return resize_block(nullptr, size); },
                                                     resize_block, free_block};
  XmlParser parser(XML_ParserCreate_MM(nullptr, &kMemory, nullptr), XML_ParserFree);
  XML_SetUserData(parser.get(), &reader);
  XML_UseParserAsHandlerArg(parser.get());
  XML_SetElementHandler(
      parser.get(),
      [](void* context, const char* name, const char** attributes) {
        tell(context, [&](PartReader& told) { told.open({local_name(name), attributes}); });
      },
      [](void* context, const char* name) { tell(context, [&](PartReader& told) { told.close(local_name(name)); }); });
  XML_SetCharacterDataHandler(parser.get(), [](void* context, const char* text, int size) {
    tell(context, [&](PartReader& told) { told.text({text, static_cast<std::size_t>(size)}); });
  });
  // Without a document type there are no entities to expand or fetch.
  XML_SetStartDoctypeDeclHandler(parser.get(), [](void* context, const char*, const char*, const char*, int) {
    tell(context, [](PartReader& told) { told.stop(damaged("its XML has a DOCTYPE")); });
  });
  return parser;
}

bool has_too_many_parts(std::string_view zip) {
  constexpr std::string_view kDirectoryEntry = "PK\x01\x02";
  std::size_t parts = 0;
  for (auto at = zip.find(kDirectoryEntry); at != std::string_view::npos; at = zip.find(kDirectoryEntry, at + 1)) {
    if (++parts > kMaxParts) return true;
  }
  return false;
}

// Moves to the part's content.
Result<void> find_part(archive* zip, std::string_view part) {
  for (archive_entry* entry = nullptr;;) {
    const int status = archive_read_next_header(zip, &entry);
    if (status == ARCHIVE_EOF) {
      return fail(Code::invalid_request,
                  "the file is an archive, but no whole .xlsx workbook; unpack it, or save it as .xlsx or CSV UTF-8");
    }
    // A name that the locale cannot spell is a warning.
    if (status < ARCHIVE_WARN) return damaged("its ZIP cannot be read");
    if (archive_entry_is_encrypted(entry) != 0) {
      return fail(Code::invalid_request, "the file is an archive with a password; unpack it first");
    }
    const char* name = archive_entry_pathname(entry);
    if (name != nullptr && equals_ignoring_case(name, part)) return {};
  }
}

}  // namespace

std::string_view Element::attribute(std::string_view wanted) const {
  for (const char** pair = attributes; *pair != nullptr; pair += 2) {
    if (local_name(pair[0]) == wanted) return pair[1];
  }
  return {};
}

void PartReader::stop(Result<void> outcome) {
  if (!std::exchange(has_stopped_, true)) outcome_ = std::move(outcome);
}

std::unexpected<Error> damaged(std::string_view cause) {
  return fail(Code::invalid_request,
              fmt::format("the workbook is damaged: {}; open it in a spreadsheet, and save it again", cause));
}

Result<void> Package::spend(std::size_t bytes) {
  spent_ += bytes;
  if (spent_ <= kMaxUnpackedSize) return {};
  return fail(Code::too_large,
              fmt::format("the workbook unpacks to more than {} MiB; split it, or save the keys as text",
                          kMaxUnpackedSize >> 20));
}

Result<void> Package::read(std::string_view part, PartReader& reader) {
  if (spent_ == 0 && has_too_many_parts(bytes_)) {
    return fail(Code::too_large, fmt::format("the workbook has more than {} parts", kMaxParts));
  }
  const std::unique_ptr<archive, decltype(&archive_read_free)> zip(archive_read_new(), archive_read_free);
  archive_read_support_format_zip_seekable(zip.get());
  if (archive_read_open_memory(zip.get(), bytes_.begin(), bytes_.size()) != ARCHIVE_OK)
    return damaged("it is cut short");
  if (auto found = find_part(zip.get(), part); !found) return found;

  const XmlParser parser = parser_for(reader);
  std::array<char, 1 << 16> piece{};
  for (la_ssize_t size = 1; size > 0;) {
    size = archive_read_data(zip.get(), piece.data(), piece.size());
    if (size < 0) return damaged("its ZIP cannot be read");
    if (auto allowed = spend(static_cast<std::size_t>(size)); !allowed) return allowed;
    const XML_Status status = XML_Parse(parser.get(), piece.data(), static_cast<int>(size), size == 0 ? 1 : 0);
    if (reader.has_stopped()) return reader.outcome();
    if (status == XML_STATUS_OK) continue;
    const XML_Error fault = XML_GetErrorCode(parser.get());
    return damaged(fault == XML_ERROR_NO_MEMORY ? "its XML has a tag that is too long or nested too deep"
                                                : fmt::format("its XML is wrong ({})", XML_ErrorString(fault)));
  }
  return {};
}

}  // namespace orderonce::shop::xlsx
