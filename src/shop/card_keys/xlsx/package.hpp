#pragma once

#include <string>
#include <string_view>

#include "core/result.hpp"

namespace orderonce::shop::xlsx {

// Of all that is read from one workbook. A full sheet of ten columns takes about 400 MiB.
constexpr std::size_t kMaxUnpackedSize = std::size_t{512} << 20;

// The start of an XML element. Names come without their prefix, which each program chooses for itself.
struct Element {
  std::string_view name;
  const char** attributes;

  // Empty if it has none.
  std::string_view attribute(std::string_view wanted) const;
  bool is_set(std::string_view flag) const { return attribute(flag) == "1" || attribute(flag) == "true"; }
};

// Is told of a part's XML as it is unpacked, until it stops.
class PartReader {
 public:
  virtual ~PartReader() = default;

  virtual void open(const Element& element) = 0;
  virtual void close(std::string_view /*name*/) {}
  virtual void text(std::string_view /*piece*/) {}

  void stop(Result<void> outcome = {});
  bool has_stopped() const { return has_stopped_; }
  const Result<void>& outcome() const { return outcome_; }

 private:
  bool has_stopped_ = false;
  Result<void> outcome_;
};

// The ZIP of XML parts that a workbook is. Nothing is unpacked to memory or disk as a whole.
class Package {
 public:
  explicit Package(std::string_view bytes) : bytes_(bytes) {}

  Result<void> read(std::string_view part, PartReader& reader);
  // Counts what a few bytes of XML stand for, such as each use of a shared text, toward `kMaxUnpackedSize`.
  Result<void> spend(std::size_t bytes);

 private:
  std::string_view bytes_;
  std::size_t spent_ = 0;
};

std::unexpected<Error> damaged(std::string_view cause);

}  // namespace orderonce::shop::xlsx
