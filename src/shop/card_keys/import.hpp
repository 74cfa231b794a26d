#pragma once

#include <array>

#include "core/ids.hpp"
#include "core/json_writer.hpp"
#include "shop/card_keys/key_file.hpp"
#include "shop/card_keys/rows.hpp"
#include "shop/shop.hpp"

namespace orderonce::shop {

struct ImportReport {
  enum class Cause : std::uint8_t { repeated_in_file, in_stock, sold, other_product };

  struct Duplicate {
    std::size_t line;
    Cause cause;
    std::size_t first_line = 0;  // where the file first has it
    std::string sku;             // of the other product
  };

  static constexpr std::size_t kMaxListed = 1000;

  bool is_dry_run = false;
  std::int64_t added = 0;
  std::int64_t duplicates = 0;
  std::size_t first_line = 0;
  std::string sheet;  // of a workbook
  std::optional<Id> batch_id;
  std::vector<Duplicate> listed;  // the first duplicates, by line
};

constexpr auto names_of(ImportReport::Cause /*tag*/) {
  return names("repeated_in_file", "in_stock", "sold", "other_product");
}

void write_report(json::Writer& out, const ImportReport& report);

// Adds a file's keys to a product, all or none. They are written a little at a time, so that selling goes on, into a
// batch that counts for nothing until one last command puts it on sale.
class KeyImport {
 public:
  using Progress = std::function<void(std::int64_t done, std::int64_t total)>;

  KeyImport(const Shop& shop, std::string sku, KeyFileOptions options, bool is_dry_run, Progress progress = {});

  Task<Result<void>> load(std::string_view file);
  // After `load`, in a command of the caller's.
  Result<void> finish(store::Batch& batch) const;
  // After a `load` or `finish` that failed.
  Task<> discard();

  const ImportReport& report() const { return report_; }
  // Also after a `load` that failed, unless it failed before it read the file.
  const std::optional<KeyFileView>& view() const { return view_; }

 private:
  struct Entry {
    std::array<char, 16> digest;
    std::uint32_t offset;  // in `text_`
    std::uint32_t size;
    std::uint32_t line;
    std::uint32_t first_line;  // of the same key, if that is an earlier one
    std::int64_t key_id;       // once it is stored, by this import or an earlier one

    std::string_view digest_view() const { return {digest.data(), digest.size()}; }
    std::string digest_text() const { return std::string(digest_view()); }
  };

  Result<void> read(std::string_view file);
  Task<Result<void>> begin();
  Task<> keep_lease(Signal& has_ended);
  Task<Result<void>> fill_batch();
  Task<Result<void>> find_stored();
  Task<Result<void>> set_duplicates_aside();
  Task<Result<void>> store_keys();
  Task<Result<void>> store_digests();
  Result<KeyBatch*> note_progress(store::Batch& batch, std::int64_t percent) const;
  std::int64_t percent_done() const { return steps_done_ * 100 / steps_in_all_; }
  void advance(std::size_t steps);

  const Shop& shop_;
  std::string sku_;
  KeyFileOptions options_;
  Progress progress_;
  std::int64_t steps_done_ = 0;
  std::int64_t steps_in_all_ = 0;
  Id batch_id_ = new_id();
  std::int64_t first_key_ = 0;
  std::string text_;
  std::vector<Entry> entries_;
  ImportReport report_;
  std::optional<KeyFileView> view_;
};

}  // namespace orderonce::shop
