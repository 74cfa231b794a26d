#include "shop/card_keys/import.hpp"

#include <algorithm>
#include <ranges>

#include "shop/card_keys/batches.hpp"

namespace orderonce::shop {
namespace {

using Cause = ImportReport::Cause;

// Each takes the writer a few milliseconds.
constexpr std::size_t kKeysPerCommit = 2000;
constexpr std::size_t kBytesPerCommit = 1 << 20;
constexpr std::size_t kKeysPerLookUp = 8192;
constexpr Millis kWaitForOtherImport = 2min;
constexpr Millis kLeaseRenewalPause = 2s;
// Each key is looked up, stored, and has its digest stored.
constexpr std::int64_t kStepsPerKey = 3;

// The batch of a stored key, unless that key is only waiting to be deleted or may yet be dropped.
std::optional<KeyBatch> batch_that_keeps(store::Reader& reader, std::int64_t key_id) {
  const auto found = reader.select<KeyBatch>("first_key <= ? ORDER BY first_key DESC LIMIT 1", {key_id});
  if (found.empty()) return std::nullopt;
  const KeyBatch& batch = found.front();
  if (batch.state != BatchState::on_sale && key_id >= batch.first_key + batch.sold) return std::nullopt;
  return batch;
}

void write_duplicate(json::Writer& out, const ImportReport::Duplicate& duplicate) {
  out.field("line", static_cast<std::int64_t>(duplicate.line)).field("cause", duplicate.cause);
  if (duplicate.first_line != 0) out.field("first_line", static_cast<std::int64_t>(duplicate.first_line));
  if (!duplicate.sku.empty()) out.field("sku", duplicate.sku);
}

}  // namespace

void write_report(json::Writer& out, const ImportReport& report) {
  out.field("added", report.added)
      .field("duplicates", report.duplicates)
      .field("dry_run", report.is_dry_run)
      .field("batch_id", report.batch_id.transform(format_id))
      .field("first_line", static_cast<std::int64_t>(report.first_line))
      .field_or_null("sheet", report.sheet)
      .objects("duplicate_lines", report.listed, write_duplicate);
}

KeyImport::KeyImport(const Shop& shop, std::string sku, KeyFileOptions options, bool is_dry_run, Progress progress)
    : shop_(shop),
      sku_(std::move(sku)),
      options_(std::move(options)),
      progress_(std::move(progress)),
      report_{.is_dry_run = is_dry_run} {}

Task<Result<void>> KeyImport::load(std::string_view file) {
  Result<void> done = co_await shop_.store.read([&](store::Reader& reader) { return check_sells_keys(reader, sku_); });
  if (!done) co_return done;
  if (auto ran = co_await shop_.workers.run([&] { done = read(file); }); !ran) co_return ran;
  if (done && !report_.is_dry_run) done = co_await begin();
  if (!done) co_return done;

  Signal has_ended;
  const auto work = [&]() -> Task<> {
    try {
      done = co_await fill_batch();
    } catch (const std::exception& error) {
      done = fail(Code::internal, error.what());
    }
    has_ended.fire();
  };
  std::vector<Task<>> tasks;
  tasks.push_back(work());
  if (!report_.is_dry_run) tasks.push_back(keep_lease(has_ended));
  co_await run_together(std::move(tasks));
  co_return done;
}

// Also while the work waits for a thread that another file is using. If it fails, the next piece finds that out.
Task<> KeyImport::keep_lease(Signal& has_ended) {
  while (!co_await has_ended.wait_for(kLeaseRenewalPause)) {
    static_cast<void>(co_await shop_.store.write(
        [&, percent = percent_done()](store::Batch& batch) { return note_progress(batch, percent); }));
  }
}

Task<Result<void>> KeyImport::fill_batch() {
  // Withdrawn keys may be in this file, on their way to the right product.
  Result<bool> has_withdrawn_keys = !report_.is_dry_run;
  while (has_withdrawn_keys.value_or(false)) has_withdrawn_keys = co_await delete_withdrawn_keys(shop_.store);
  if (!has_withdrawn_keys) co_return fail(has_withdrawn_keys);

  Result<void> done = co_await find_stored();
  if (done) done = co_await set_duplicates_aside();
  if (done && !report_.is_dry_run) done = co_await store_keys();
  if (done && !report_.is_dry_run) done = co_await store_digests();
  if (done) advance(static_cast<std::size_t>(steps_in_all_ - steps_done_));
  co_return done;
}

Result<void> KeyImport::read(std::string_view file) {
  // Measured first, so that a file which is refused takes no memory, and a good one is never held twice.
  std::size_t keys = 0;
  std::size_t bytes = 0;
  const auto measured = read_key_file(file, options_, view_.emplace(), [&](std::size_t /*line*/, std::string_view key) {
    ++keys;
    bytes += key.size();
  });
  if (!measured) return fail(measured);
  entries_.reserve(keys);
  text_.reserve(bytes);

  const auto was_read = read_key_file(file, options_, view_.emplace(), [&](std::size_t line, std::string_view key) {
    Entry& entry = entries_.emplace_back(Entry{.offset = static_cast<std::uint32_t>(text_.size()),
                                               .size = static_cast<std::uint32_t>(key.size()),
                                               .line = static_cast<std::uint32_t>(line)});
    std::ranges::copy(shop_.key_digests.digest(key), entry.digest.begin());
    text_ += key;
  });
  if (!was_read) return fail(was_read);
  report_.first_line = view_->first_key_line;
  report_.sheet = view_->sheet;
  steps_in_all_ = std::ssize(entries_) * kStepsPerKey;

  // In the order of the digests' table, so that look-ups and inserts walk through it once.
  std::ranges::sort(entries_, {}, [](const Entry& entry) { return std::pair(entry.digest_view(), entry.line); });
  for (std::size_t i = 1; i < entries_.size(); ++i) {
    const Entry& before = entries_[i - 1];
    if (entries_[i].digest == before.digest)
      entries_[i].first_line = before.first_line != 0 ? before.first_line : before.line;
  }
  return {};
}

Task<Result<void>> KeyImport::begin() {
  for (const Tick give_up_at = tick() + kWaitForOtherImport;; co_await sleep_for(100ms)) {
    const auto has_begun = co_await shop_.store.write([&](store::Batch& batch) -> Result<bool> {
      if (!try_begin_batch(batch, batch_id_, sku_, std::ssize(entries_))) return false;
      first_key_ = batch.get<KeyBatch>(batch_id_).first_key;
      return true;
    });
    if (!has_begun) co_return fail(has_begun);
    if (*has_begun) co_return {};
    if (tick() > give_up_at) co_return fail(Code::in_progress, "another import is still running");
  }
}

Task<Result<void>> KeyImport::find_stored() {
  for (const auto piece : entries_ | std::views::chunk(kKeysPerLookUp)) {
    const auto found = co_await shop_.store.read([&](store::Reader& reader) -> Result<void> {
      std::vector<store::Key> digests;
      for (const Entry& entry : piece) digests.emplace_back(entry.digest_text());
      for (const KeyDigest& stored : reader.find_all<KeyDigest>(digests)) {
        // A dry run has not waited for other imports, nor deleted what was withdrawn.
        if (report_.is_dry_run && !batch_that_keeps(reader, stored.key_id)) continue;
        std::ranges::lower_bound(piece, std::string_view(stored.digest.bytes), {}, &Entry::digest_view)->key_id =
            stored.key_id;
      }
      return {};
    });
    if (!found) co_return found;
    advance(piece.size());
  }
  co_return {};
}

Task<Result<void>> KeyImport::set_duplicates_aside() {
  const auto is_duplicate = [](const Entry& entry) { return entry.first_line != 0 || entry.key_id != 0; };
  const auto listed = co_await shop_.store.read([&](store::Reader& reader) -> Result<void> {
    std::ranges::sort(entries_, {}, &Entry::line);
    report_.listed.clear();
    for (const Entry& entry : entries_) {
      if (!is_duplicate(entry) || report_.listed.size() == ImportReport::kMaxListed) continue;
      ImportReport::Duplicate duplicate{
          .line = entry.line, .cause = Cause::repeated_in_file, .first_line = entry.first_line};
      if (entry.first_line == 0) {
        const KeyBatch batch = batch_that_keeps(reader, entry.key_id).value_or(KeyBatch{.sku = sku_});
        duplicate.cause = entry.key_id < batch.first_key + batch.sold ? Cause::sold : Cause::in_stock;
        if (duplicate.cause == Cause::in_stock && batch.sku != sku_)
          duplicate = {entry.line, Cause::other_product, 0, batch.sku};
      }
      report_.listed.push_back(std::move(duplicate));
    }
    return {};
  });
  report_.duplicates = static_cast<std::int64_t>(std::erase_if(entries_, is_duplicate));
  report_.added = std::ssize(entries_);
  steps_done_ += report_.duplicates * (kStepsPerKey - 1);
  if (!report_.is_dry_run && report_.added > 0) report_.batch_id = batch_id_;
  co_return listed;
}

Task<Result<void>> KeyImport::store_keys() {
  for (std::size_t stored = 0; stored < entries_.size();) {
    std::vector<CardKey> keys;
    const auto sealed = co_await shop_.workers.run([&] {
      for (std::size_t bytes = 0;
           stored + keys.size() < entries_.size() && keys.size() < kKeysPerCommit && bytes < kBytesPerCommit;) {
        Entry& entry = entries_[stored + keys.size()];
        entry.key_id = first_key_ + static_cast<std::int64_t>(stored + keys.size());
        const std::string_view key = std::string_view(text_).substr(entry.offset, entry.size);
        keys.push_back(
            {entry.key_id, {entry.digest_text()}, {shop_.key_sealer.seal(key, std::to_string(entry.key_id))}});
        bytes += key.size();
      }
    });
    if (!sealed) co_return sealed;
    stored += keys.size();
    const auto written = co_await shop_.store.write([&](store::Batch& batch) -> Result<void> {
      const auto loading = note_progress(batch, percent_done());
      if (!loading) return fail(loading);
      if (std::cmp_equal(std::exchange((*loading)->stored, stored), stored)) return {};
      for (const CardKey& key : keys) batch.insert(key);
      return {};
    });
    if (!written) co_return written;
    advance(keys.size());
  }
  co_return {};
}

Task<Result<void>> KeyImport::store_digests() {
  if (auto ran = co_await shop_.workers.run([&] { std::ranges::sort(entries_, {}, &Entry::digest_view); }); !ran)
    co_return ran;
  for (const auto piece : entries_ | std::views::chunk(kKeysPerCommit)) {
    const auto written = co_await shop_.store.write([&](store::Batch& batch) -> Result<void> {
      if (auto loading = note_progress(batch, percent_done()); !loading) return fail(loading);
      if (batch.find<KeyDigest>(piece.front().digest_text()) != nullptr) return {};
      for (const Entry& entry : piece) batch.insert(KeyDigest{{entry.digest_text()}, entry.key_id});
      return {};
    });
    if (!written) co_return written;
    advance(piece.size());
  }
  co_return {};
}

Result<void> KeyImport::finish(store::Batch& batch) const {
  if (report_.is_dry_run) return {};
  batch.get<Product>(sku_);  // locked before the batch, as a payment does
  const auto* stored = batch.find<KeyBatch>(batch_id_);
  // This command's own effect, when its commit went unanswered.
  if (stored == nullptr ? report_.added == 0 : stored->size > 0) return {};
  const auto loading = still_loading(batch, batch_id_);
  if (!loading) return fail(loading);
  if (report_.added == 0) {
    batch.erase(**loading);
  } else {
    put_on_sale(batch, **loading);
  }
  return {};
}

Task<> KeyImport::discard() {
  if (first_key_ == 0) co_return;
  // Should this fail too, the lease lapses to the same effect.
  static_cast<void>(co_await shop_.store.write([&](store::Batch& batch) -> Result<void> {
    if (const auto loading = still_loading(batch, batch_id_)) (*loading)->state = BatchState::withdrawn;
    return {};
  }));
}

// The batch's row is written for its lease anyway, and there any node can read how far the import is.
Result<KeyBatch*> KeyImport::note_progress(store::Batch& batch, std::int64_t percent) const {
  const auto loading = still_loading(batch, batch_id_);
  if (loading) (*loading)->progress = std::max((*loading)->progress, percent);
  return loading;
}

void KeyImport::advance(std::size_t steps) {
  steps_done_ += static_cast<std::int64_t>(steps);
  if (progress_) progress_(steps_done_, steps_in_all_);
}

}  // namespace orderonce::shop
