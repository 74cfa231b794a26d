#include "events/receivers.hpp"

#include <algorithm>

#include "core/log.hpp"

namespace orderonce::events {
namespace {

constexpr std::string_view kAll = "1 = 1 ORDER BY id";
constexpr std::int64_t kRetiredAtOnce = 500;

// With no name of its own a receiver is known by its address. So when one of a kind has gone and one has come, the
// address has changed, and the backlog must follow it.
const Receiver* find_replaced(const std::vector<const Receiver*>& stored, Configured configured, ReceiverKind kind) {
  std::vector<const Receiver*> gone;
  std::ranges::copy_if(stored, std::back_inserter(gone), [&](const Receiver* row) {
    return row->kind == kind && row->seen_at != Instant() && settings_of(*row, configured) == nullptr;
  });
  const auto come = std::ranges::count_if(configured, [&](const ReceiverSettings& settings) {
    return settings.kind == kind && !std::ranges::contains(stored, settings.name, &Receiver::name);
  });
  return gone.size() == 1 && come == 1 ? gone.front() : nullptr;
}

bool erase_all(store::Batch& batch, const std::vector<const Retry*>& retries) {
  for (const Retry* retry : retries) batch.erase(*retry);
  return std::ssize(retries) == kRetiredAtOnce;
}

// True if there is more to do.
bool forget(store::Batch& batch, const Receiver& receiver) {
  if (erase_all(batch, batch.select<Retry>("receiver_id = ? LIMIT ?", {receiver.id, kRetiredAtOnce}))) return true;
  batch.after_commit([name = receiver.name] { log::warning("receiver_forgotten", {{"receiver", name}}); });
  batch.erase(receiver);
  return false;
}

}  // namespace

void Receiver::columns(store::Columns& column) {
  column.fixed("id", id)
      .fixed("kind", kind)
      .changing("name", name)
      .changing("began_after", began_after)
      .changing("done_until", done_until)
      .changing("revision", revision)
      .changing("seen_at", seen_at)
      .changing("last_sent_at", health.last_sent_at)
      .changing("failing_since", health.failing_since)
      .changing("last_error", health.last_error);
}

void Retry::columns(store::Columns& column) {
  column.fixed("retry_key", retry_key)
      .fixed("receiver_id", receiver_id)
      .fixed("event_id", message.id)
      .fixed("type", message.type)
      .fixed("data", message.data)
      .changing("attempts", attempts)
      .changing("due_at", due_at)
      .changing("last_error", last_error);
}

const ReceiverSettings* settings_of(const Receiver& receiver, Configured configured) {
  const auto found = std::ranges::find(configured, receiver.name, &ReceiverSettings::name);
  return found == configured.end() ? nullptr : &*found;
}

std::vector<Receiver> enrol(store::Batch& batch, Configured configured) {
  Id present = JournalEnd::lock(batch).last_position;
  for (const Event* newest : batch.select<Event>("1 = 1 ORDER BY id DESC LIMIT 1")) {
    present = std::max(present, newest->id);
  }
  const auto stored = batch.select<Receiver>(kAll);
  std::vector<Receiver> rows;
  for (const ReceiverSettings& settings : configured) {
    const auto named = std::ranges::find(stored, settings.name, &Receiver::name);
    const Receiver* known = named != stored.end() ? *named : find_replaced(stored, configured, settings.kind);
    Receiver& row = known != nullptr
                        ? batch.edit(*known)
                        : batch.insert(Receiver{
                              .id = new_id(), .kind = settings.kind, .began_after = present, .done_until = present});
    row.name = settings.name;
    row.seen_at = batch.now();
    rows.push_back(row);
  }
  return rows;
}

std::vector<Receiver> read_receivers(store::Reader& reader) { return reader.select<Receiver>(kAll); }

Unsent count_unsent(store::Reader& reader, const Receiver& receiver) {
  Unsent unsent{.all = backlog_after(reader, receiver.done_until)};
  reader.query("SELECT COUNT(*), MIN(retry_key) FROM event_retries WHERE receiver_id = ? AND due_at IS NOT NULL",
               {receiver.id}, [&](store::Cells cells) {
                 unsent.retrying = cells[0].number;
                 if (unsent.retrying == 0) return;
                 const auto event_id = cells[1].bytes.substr(Retry::key_for(receiver.id, "").size());
                 unsent.all.add(unsent.retrying, id_in_public_number(event_id).value_or(0));
               });
  return unsent;
}

bool retire_events(store::Batch& batch, Configured configured, Millis retention) {
  const Instant oldest = batch.now() - retention;
  const Id first_kept = std::max<Id>(first_id_at(oldest), 0);
  Id limit = first_kept;
  bool has_more = false;
  const auto receivers = batch.select<Receiver>(kAll);
  for (const Receiver* receiver : receivers) {
    limit = std::min(limit, receiver->done_until + 1);
    if (receiver->seen_at < oldest && settings_of(*receiver, configured) == nullptr) {
      has_more |= forget(batch, *receiver);
    } else {
      const std::string key = Retry::key_for(receiver->id, format_id(first_kept));
      has_more |= erase_all(batch, batch.select<Retry>("receiver_id = ? AND due_at IS NULL AND retry_key < ? LIMIT ?",
                                                       {receiver->id, key, kRetiredAtOnce}));
    }
  }
  has_more |= retire_filed(batch, limit);
  // An id says nothing of whether its event is sent, so while anyone may be owed it, it leaves by the journal alone.
  if (receivers.empty()) has_more |= retire_unfiled(batch, limit);
  return has_more;
}

}  // namespace orderonce::events
