#include "gateway/claim.hpp"

#include "guard/once.hpp"

namespace orderonce::gateway {
namespace {

// The record that still holds this key or purchase, if any.
template <class Row = KeyRow>
const Record* holder_of(store::Batch& batch, const store::Blob& digest, Millis life, Millis lease) {
  const Row* key = digest.bytes.empty() ? nullptr : batch.find<Row>(digest.bytes);
  const Record* record = key == nullptr ? nullptr : batch.find<Record>(key->request_id);
  if (record == nullptr) return nullptr;
  give_up_if_lapsed(batch, *record, lease);
  const bool holds = !record->settled_at || (record->is_done() && *record->settled_at + life > batch.database_time());
  return holds ? record : nullptr;
}

template <class Row = KeyRow>
void point(store::Batch& batch, const store::Blob& digest, Id id) {
  if (digest.bytes.empty()) return;
  const auto* key = batch.find<Row>(digest.bytes);
  (key != nullptr ? batch.edit(*key) : batch.insert(Row{KeyRow{digest}})).request_id = id;
}

// A purchase that the backend refused was not made, so the buyer may try again under another key.
bool was_refused(const Record& record) { return record.status >= 400 && record.status < 500; }

}  // namespace

void Claim::prefetch(store::Batch& batch) {
  for (const store::Blob* digest : {&wanted_.scoped_key, &wanted_.purchase}) {
    if (digest->bytes.empty()) continue;
    if (const auto* key = batch.peek<KeyRow>(digest->bytes)) batch.want<Record>(key->request_id);
  }
  if (alias_.bytes.empty()) return;
  if (const auto* alias = batch.peek<AliasRow>(alias_.bytes)) batch.want<Record>(alias->request_id);
}

const Record* Claim::find_first(store::Batch& batch) const {
  if (const Record* first = holder_of<AliasRow>(batch, alias_, terms_.alias_life, terms_.lease)) return first;
  const Record* first = holder_of(batch, wanted_.scoped_key, terms_.key_life, terms_.lease);
  if (first != nullptr && !alias_.bytes.empty()) {
    // This key now has that answer too, and must still have it after the window.
    point<AliasRow>(batch, alias_, first->id);
    batch.edit(*first).has_aliases = true;
  }
  return first;
}

void Claim::decide(store::Batch& batch) {
  granted.reset();
  earlier.reset();
  refusal.reset();
  if (const Record* first = find_first(batch)) {
    if (first->owner == wanted_.owner) {
      // This command's own commit, whose answer was lost.
      granted = first->id;
      return;
    }
    earlier = {
        first->state,
        std::make_shared<guard::Answer>(guard::Answer{.content = first->content.bytes,
                                                      .reply = {static_cast<int>(first->status), first->answer.bytes},
                                                      .first = {.time = time_of(first->id)}}),
        first->settled_at ? *first->settled_at + life() - batch.database_time() : 0ms, first->id,
        static_cast<std::size_t>(first->answer_size)};
    return;
  }
  const Record* twin = holder_of(batch, wanted_.purchase, terms_.purchase_life, terms_.lease);
  if (terms_.token_expiry && *terms_.token_expiry <= batch.now()) {
    refusal = guard::token_expired();
  } else if (twin != nullptr && !was_refused(*twin)) {
    refusal = {Code::duplicate_order, "the same purchase was sent a moment ago, under another key"};
  } else {
    grant(batch);
    return;
  }
  batch.confirm_absences();
}

void Claim::grant(store::Batch& batch) {
  Record record = wanted_;
  // New for each run, since another node may have drawn the same.
  granted = record.id = new_id();
  record.lease_until = batch.database_time() + terms_.lease;
  lease_until = batch.now() + terms_.lease;
  point(batch, record.scoped_key, record.id);
  point(batch, record.purchase, record.id);
  point<AliasRow>(batch, alias_, record.id);
  record.has_aliases = !alias_.bytes.empty();
  batch.insert(std::move(record));
}

const Record* Ownership::find(store::Batch& batch) const {
  const auto* record = batch.find<Record>(id);
  return record != nullptr && record->owner == owner ? record : nullptr;
}

void Completion::decide(store::Batch& batch) {
  const Record* owned = record.find(batch);
  if (owned != nullptr && state == State::unknown) {
    give_up(batch, *owned, cause);
  } else if (owned != nullptr && !owned->settled_at) {
    Record& settled = settle(batch, *owned, state);
    if (answer) keep_answer(batch, settled, answer->reply.status, answer->reply.body);
  }
  is_stored = owned != nullptr && owned->state == state;
}

}  // namespace orderonce::gateway
