#include "channels/bills/unpack.hpp"

#include <archive.h>
#include <fmt/core.h>

#include <array>
#include <memory>

namespace orderonce::channels {

Result<std::vector<std::string>> unpack_download(std::string_view bytes) {
  if (bytes.empty()) return fail(Code::invalid_request, "the file is empty");
  const std::unique_ptr<archive, decltype(&archive_read_free)> reader(archive_read_new(), archive_read_free);
  const auto damaged = [&] {
    const char* cause = archive_error_string(reader.get());
    return fail(Code::invalid_request,
                fmt::format("the archive is damaged ({}); download it again", cause != nullptr ? cause : "cut short"));
  };
  archive_read_support_filter_gzip(reader.get());
  archive_read_support_format_zip(reader.get());
  archive_read_support_format_raw(reader.get());
  if (archive_read_open_memory(reader.get(), bytes.begin(), bytes.size()) != ARCHIVE_OK) return damaged();

  std::vector<std::string> files;
  std::size_t total = 0;
  std::array<char, 1 << 16> piece{};
  for (archive_entry* entry = nullptr;;) {
    const int status = archive_read_next_header(reader.get(), &entry);
    if (status == ARCHIVE_EOF) return files;
    // A name that the locale cannot spell is a warning. Names are not used.
    if (status < ARCHIVE_WARN) return damaged();
    std::string& file = files.emplace_back();
    while (const auto size = archive_read_data(reader.get(), piece.data(), piece.size())) {
      if (size < 0) return damaged();
      total += static_cast<std::size_t>(size);
      if (total > kMaxBillSize)
        return fail(Code::too_large, fmt::format("it unpacks to more than {} MiB", kMaxBillSize >> 20));
      file.append(piece.data(), static_cast<std::size_t>(size));
    }
  }
}

}  // namespace orderonce::channels
