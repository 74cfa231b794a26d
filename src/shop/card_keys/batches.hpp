#pragma once

#include "shop/card_keys/rows.hpp"
#include "shop/catalogue/product.hpp"
#include "store/store.hpp"

namespace orderonce::shop {

// `not_found` or `wrong_state` unless it is a product that sells card keys.
Result<void> check_sells_keys(store::Reader& reader, const std::string& sku);

// Makes a batch for an import, with ids for `most_keys`. False while another import is loading: its keys may yet be
// dropped, so whether they count as duplicates is not known.
bool try_begin_batch(store::Batch& batch, Id batch_id, const std::string& sku, std::int64_t most_keys);
// The batch, with its lease renewed, while it is still this import's.
Result<KeyBatch*> still_loading(store::Batch& batch, Id batch_id);
void put_on_sale(store::Batch& batch, KeyBatch& loaded);

// Takes the batch's unsold keys out of stock, or gives up an import. Orders that held them get other keys of the
// product, or are refunded if they are paid while there are none.
Result<KeyBatch> withdraw_batch(store::Batch& batch, Id batch_id);

// Deletes some keys of withdrawn batches and of imports that died. True if there may be more.
Task<Result<bool>> delete_withdrawn_keys(store::Store& store);

}  // namespace orderonce::shop
