#include "shop/card_keys/batches.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "store/facts.hpp"

namespace orderonce::shop {
namespace {

// A retry after a crash waits this long.
constexpr Millis kImportLease = 10s;
constexpr std::int64_t kKeysDeletedAtOnce = 500;

// True if an import is loading. One whose lease has lapsed is given up.
bool give_up_dead_imports(store::Batch& batch) {
  bool is_loading = false;
  for (const KeyBatch* loading : batch.select<KeyBatch>("state = ?", {BatchState::loading})) {
    if (!is_lease_over(loading->lease_until, batch.database_time(), kImportLease)) {
      is_loading = true;
    } else {
      batch.edit(*loading).state = BatchState::withdrawn;
    }
  }
  return is_loading;
}

void delete_last_keys(store::Batch& batch, const KeyBatch& withdrawn) {
  const std::int64_t kept = std::max(withdrawn.sold, withdrawn.stored - kKeysDeletedAtOnce);
  const auto keys =
      batch.select<CardKey>("id >= ? AND id < ?", {withdrawn.first_key + kept, withdrawn.first_key + withdrawn.stored});
  for (const CardKey* key : keys) batch.want<KeyDigest>(key->digest.bytes);
  for (const CardKey* key : keys) {
    const auto* digest = batch.find<KeyDigest>(key->digest.bytes);
    if (digest != nullptr && digest->key_id == key->id) batch.erase(*digest);
    batch.erase(*key);
  }
  batch.edit(withdrawn).stored = kept;
  if (kept > withdrawn.sold) return;
  batch.edit(withdrawn).state = BatchState::closed;
  // One that never went on sale leaves no trace.
  if (withdrawn.size == 0) batch.erase(withdrawn);
}

}  // namespace

Result<void> check_sells_keys(store::Reader& reader, const std::string& sku) {
  const auto product = reader.find<Product>(sku);
  if (!product) return no_such_product();
  if (product->kind != Kind::keys) return fail(Code::wrong_state, "the product's kind is not keys");
  return {};
}

bool try_begin_batch(store::Batch& batch, Id batch_id, const std::string& sku, std::int64_t most_keys) {
  // This row's lock makes imports begin one after another.
  const std::string counter = "next_card_key";
  const std::int64_t first_key = parse_integer(store::establish_fact(batch, counter, "1")).value_or(0);
  if (batch.find<KeyBatch>(batch_id) != nullptr) return true;
  if (give_up_dead_imports(batch)) return false;
  batch.edit(batch.get<store::Fact>(counter)).value = std::to_string(first_key + most_keys);
  batch.insert(KeyBatch{
      .id = batch_id, .sku = sku, .first_key = first_key, .lease_until = batch.database_time() + kImportLease});
  return true;
}

Result<KeyBatch*> still_loading(store::Batch& batch, Id batch_id) {
  const auto* found = batch.find<KeyBatch>(batch_id);
  if (found == nullptr || found->state != BatchState::loading) {
    return fail(Code::unavailable, "the import stalled and was given up; nothing was added, so send it again");
  }
  KeyBatch& loading = batch.edit(*found);
  loading.lease_until = batch.database_time() + kImportLease;
  return &loading;
}

void put_on_sale(store::Batch& batch, KeyBatch& loaded) {
  loaded.size = loaded.stored;
  loaded.state = BatchState::on_sale;
  Product& product = batch.edit(batch.get<Product>(loaded.sku));
  product.supply(loaded.size);
  product.keys_left += loaded.size;
}

Result<KeyBatch> withdraw_batch(store::Batch& batch, Id batch_id) {
  const auto* found = batch.find<KeyBatch>(batch_id);
  if (found == nullptr) return fail(Code::not_found, "there is no such batch");
  if (found->state == BatchState::on_sale) {
    Product& product = batch.edit(batch.get<Product>(found->sku));
    product.supply(found->sold - found->size);
    product.keys_left -= found->size - found->sold;
  }
  if (found->state == BatchState::on_sale || found->state == BatchState::loading) {
    batch.edit(*found).state = BatchState::withdrawn;
  }
  return *found;
}

Task<Result<bool>> delete_withdrawn_keys(store::Store& store) {
  return store.write([](store::Batch& batch) -> Result<bool> {
    give_up_dead_imports(batch);
    const auto withdrawn = batch.select<KeyBatch>("state = ? LIMIT 1", {BatchState::withdrawn});
    if (withdrawn.empty()) return false;
    delete_last_keys(batch, *withdrawn.front());
    return true;
  });
}

}  // namespace orderonce::shop
