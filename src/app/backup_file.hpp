#pragma once

#include <cstdio>
#include <memory>

#include "store/transfer.hpp"

struct gzFile_s;  // NOLINT(readability-identifier-naming): named by zlib

// A backup is a gzip stream: a line that names the format, then frames. A frame is its size, a list of cells, and the
// SHA-256 of the frame before and of those cells. The first is the heading, the next each hold some rows of one table,
// and the last is empty. So nothing is parsed before it is known to be sound, and a cut always shows.
namespace orderonce::app {

struct BackupHeading {
  std::string release;
  Instant made_at;
  std::string master_key_proof;
  std::string secrets;  // as in secrets.env
  store::Versions versions;
};

using GzipFile = std::unique_ptr<gzFile_s, int (*)(gzFile_s*)>;

// Throws `Fatal`. `name` is for messages.
class BackupWriter {
 public:
  BackupWriter(int descriptor, std::string name, const BackupHeading& heading);

  void add(const store::TableLayout& table, store::Cells rows);
  void finish();

 private:
  void write_frame(std::string_view payload);
  void write(std::string_view bytes);

  std::string name_;
  GzipFile file_;
  std::string digest_;
};

// Reads from the start of a file that can seek. Throws `Fatal` for one that is cut, damaged or no backup.
class BackupReader {
 public:
  using TakeRows = std::function<void(std::string_view table, std::string_view columns, store::Cells rows)>;

  BackupReader(int descriptor, std::string name);

  const BackupHeading& heading() const { return heading_; }
  // To the end of the file. Gives the number of rows; `progress` is in bytes.
  std::int64_t read_rows(const store::Progress& progress, const TakeRows& take);

 private:
  // The cells last until the next call.
  std::vector<store::Cell> read_frame();
  std::string read(std::size_t size);
  [[noreturn]] void reject() const;

  std::string name_;
  std::int64_t size_;
  GzipFile file_;
  std::string digest_;
  std::string payload_;
  BackupHeading heading_;
};

}  // namespace orderonce::app
