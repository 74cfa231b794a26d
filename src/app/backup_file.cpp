#include "app/backup_file.hpp"

#include <fmt/core.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>

#include "app/files.hpp"
#include "core/crypto.hpp"
#include "core/encoding.hpp"
#include "core/result.hpp"

namespace orderonce::app {
namespace {

using store::Cell;

constexpr std::string_view kFormatName = "orderonce backup ";
constexpr std::string_view kFormatVersion = "1\n";
// Well above a piece of rows and the largest row. It bounds what a damaged size can make us allocate.
constexpr std::size_t kMaxFrameBytes = 64 << 20;
constexpr std::size_t kNumberBytes = 8;
constexpr std::size_t kHeadingCells = 4;
constexpr std::size_t kTableCells = 2;
constexpr unsigned kGzipBufferBytes = 128 << 10;

void append_number(std::string& bytes, std::uint64_t number) {
  for (int shift = 56; shift >= 0; shift -= 8) bytes += static_cast<char>(number >> shift);
}

// Each is its kind, then its number, or its size and bytes.
void append_cells(std::string& payload, store::Cells cells) {
  for (const Cell& cell : cells) {
    payload += static_cast<char>(cell.kind);
    if (cell.kind == Cell::Kind::null) continue;
    append_number(payload,
                  cell.kind == Cell::Kind::integer ? static_cast<std::uint64_t>(cell.number) : cell.bytes.size());
    payload += cell.bytes;
  }
}
static_assert(std::to_underlying(Cell::Kind::integer) == 1 && std::to_underlying(Cell::Kind::text) == 2 &&
                  std::to_underlying(Cell::Kind::blob) == 3,
              "backups hold these numbers");

std::optional<std::vector<Cell>> parse_cells(std::string_view payload) {
  std::vector<Cell> cells;
  while (!payload.empty()) {
    Cell& cell = cells.emplace_back();
    cell.kind = static_cast<Cell::Kind>(payload.front());
    payload.remove_prefix(1);
    if (cell.kind == Cell::Kind::null) continue;
    if (cell.kind > Cell::Kind::blob || payload.size() < kNumberBytes) return std::nullopt;
    const std::uint64_t number = leading_number(payload);
    payload.remove_prefix(kNumberBytes);
    if (cell.kind == Cell::Kind::integer) {
      cell.number = static_cast<std::int64_t>(number);
      continue;
    }
    if (number > payload.size()) return std::nullopt;
    cell.bytes = payload.substr(0, number);
    payload.remove_prefix(number);
  }
  return cells;
}

GzipFile open_gzip(int descriptor, const char* mode, const std::string& name) {
  GzipFile file(gzdopen(dup(descriptor), mode), gzclose);
  if (!file) cannot("open", name);
  gzbuffer(file.get(), kGzipBufferBytes);
  return file;
}

std::int64_t measure_and_rewind(int descriptor, const std::string& name) {
  const std::int64_t size = lseek(descriptor, 0, SEEK_END);
  if (lseek(descriptor, 0, SEEK_SET) != 0) cannot("read", name);
  return size;
}

}  // namespace

// The quickest level: the database's log grows for as long as the snapshot is held.
BackupWriter::BackupWriter(int descriptor, std::string name, const BackupHeading& heading)
    : name_(std::move(name)), file_(open_gzip(descriptor, "wb1", name_)) {
  write(kFormatName);
  write(kFormatVersion);
  std::string payload;
  append_cells(payload, store::Arguments{heading.release, heading.made_at, heading.master_key_proof, heading.secrets});
  for (const auto& [feature, version] : heading.versions) {
    append_cells(payload, store::Arguments{feature, static_cast<std::int64_t>(version)});
  }
  write_frame(payload);
}

void BackupWriter::add(const store::TableLayout& table, store::Cells rows) {
  std::string payload;
  append_cells(payload, store::Arguments{table.name, table.columns});
  append_cells(payload, rows);
  if (payload.size() > kMaxFrameBytes) throw Fatal(fmt::format("a row of {} is too large to restore", table.name));
  write_frame(payload);
}

void BackupWriter::finish() {
  write_frame("");
  if (gzclose(file_.release()) != Z_OK) cannot("write", name_);
}

void BackupWriter::write_frame(std::string_view payload) {
  std::string size;
  append_number(size, payload.size());
  digest_ = sha256(digest_ + sha256(payload));
  for (const std::string_view part : {std::string_view(size), payload, std::string_view(digest_)}) write(part);
}

void BackupWriter::write(std::string_view bytes) {
  if (gzfwrite(bytes.begin(), 1, bytes.size(), file_.get()) != bytes.size()) cannot("write", name_);
}

BackupReader::BackupReader(int descriptor, std::string name)
    : name_(std::move(name)), size_(measure_and_rewind(descriptor, name_)), file_(open_gzip(descriptor, "rb", name_)) {
  if (read(kFormatName.size()) != kFormatName) {
    throw Fatal(fmt::format("{} is not a file that orderonce backup made", name_));
  }
  if (read(kFormatVersion.size()) != kFormatVersion) {
    throw Fatal(fmt::format("{} is damaged, or from a newer release", name_));
  }
  const std::vector<Cell> cells = read_frame();
  if (cells.size() < kHeadingCells) reject();
  heading_ = {.release = std::string(cells[0].bytes),
              .made_at = Instant(Millis(cells[1].number)),
              .master_key_proof = std::string(cells[2].bytes),
              .secrets = std::string(cells[3].bytes)};
  for (std::size_t i = kHeadingCells; i + 1 < cells.size(); i += 2) {
    heading_.versions.emplace(cells[i].bytes, cells[i + 1].number);
  }
}

std::int64_t BackupReader::read_rows(const store::Progress& progress, const TakeRows& take) {
  std::int64_t rows = 0;
  for (std::vector<Cell> cells = read_frame(); !cells.empty(); cells = read_frame()) {
    if (cells.size() < kTableCells) reject();
    const store::Cells values = std::span(cells).subspan(kTableCells);
    take(cells[0].bytes, cells[1].bytes, values);
    rows += std::ssize(values) / (std::ranges::count(cells[1].bytes, ',') + 1);
    progress(gzoffset(file_.get()), size_);
  }
  if (!read(1).empty()) reject();
  return rows;
}

std::vector<Cell> BackupReader::read_frame() {
  const std::string size = read(kNumberBytes);
  if (size.size() < kNumberBytes || leading_number(size) > kMaxFrameBytes) reject();
  payload_ = read(leading_number(size));
  digest_ = sha256(digest_ + sha256(payload_));
  if (read(digest_.size()) != digest_) reject();
  auto cells = parse_cells(payload_);
  if (!cells) reject();
  return std::move(*cells);
}

// Fewer at the end of the file.
std::string BackupReader::read(std::size_t size) {
  std::string bytes(size, '\0');
  bytes.resize(gzfread(bytes.data(), 1, size, file_.get()));
  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (status == Z_ERRNO) cannot("read", name_);
  if (status != Z_OK) reject();
  return bytes;
}

void BackupReader::reject() const {
  throw Fatal(fmt::format("{} is cut short or damaged; copy it again, or use another backup", name_));
}

}  // namespace orderonce::app
