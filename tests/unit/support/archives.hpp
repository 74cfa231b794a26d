#pragma once

#include <archive.h>
#include <archive_entry.h>

#include <memory>
#include <string>
#include <vector>

namespace orderonce {

struct ArchivedFile {
  std::string name;
  std::string bytes;
};

// `set_up` chooses the format and the compression.
template <class SetUp>
std::string archive_of(const std::vector<ArchivedFile>& files, SetUp set_up) {
  std::string bytes;
  const auto append = [](archive* /*writer*/, void* whole, const void* piece, std::size_t size) {
    static_cast<std::string*>(whole)->append(static_cast<const char*>(piece), size);
    return static_cast<la_ssize_t>(size);
  };
  const std::unique_ptr<archive, decltype(&archive_write_free)> writer(archive_write_new(), archive_write_free);
  set_up(writer.get());
  archive_write_set_bytes_per_block(writer.get(), 0);
  archive_write_open(writer.get(), &bytes, nullptr, append, nullptr);
  for (const ArchivedFile& file : files) {
    const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry(archive_entry_new(), archive_entry_free);
    archive_entry_set_pathname(entry.get(), file.name.c_str());
    archive_entry_set_filetype(entry.get(), AE_IFREG);
    archive_entry_set_size(entry.get(), std::ssize(file.bytes));
    archive_write_header(writer.get(), entry.get());
    archive_write_data(writer.get(), file.bytes.data(), file.bytes.size());
  }
  archive_write_close(writer.get());
  return bytes;
}

inline std::string gzip_of(std::string_view bytes) {
  return archive_of({{"file", std::string(bytes)}}, [](archive* writer) {
    archive_write_set_format_raw(writer);
    archive_write_add_filter_gzip(writer);
  });
}

// `options` are libarchive's, such as compression=store.
inline std::string zip_of(const std::vector<ArchivedFile>& files, const char* options = "compression=deflate") {
  return archive_of(files, [&](archive* writer) {
    archive_write_set_format_zip(writer);
    archive_write_set_passphrase(writer, "only used with the option encryption");
    archive_write_set_options(writer, options);
  });
}

}  // namespace orderonce
