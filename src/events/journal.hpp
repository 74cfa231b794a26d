#pragma once

#include "events/message.hpp"
#include "http/page.hpp"
#include "store/store.hpp"

// Events do not commit in the order of their ids: nodes race, and clocks step. A cursor over the outbox would pass
// some by. So one job moves whatever has committed into the journal, where each event gets a position above all
// before it, and a receiver's progress is one position. A position is the event's id unless it came late, so it also
// tells the time. Many events share a row, which makes them cheap to write, read and retire.
namespace orderonce::events {

// The journal's one row. Whoever files events or adds a receiver writes it, so they take turns.
struct JournalEnd {
  static constexpr store::TableSpec kTable{"event_journal", store::LockOrder::first};
  static constexpr Id kId = 1;

  Id id = kId;
  Id last_position = 0;
  std::int64_t total = 0;  // events ever filed

  static JournalEnd& lock(store::Batch& batch);

  store::Key key() const { return id; }
  void columns(store::Columns& column) {
    column.fixed("id", id).changing("last_position", last_position).changing("total", total);
  }
};

// Moves some events from the outbox to the journal. True if more are waiting.
Task<Result<bool>> file_events(store::Store& store);

// The next few thousand at most, in order.
std::vector<Message> read_after(store::Reader& reader, Id position);
// A read on MySQL may show what is not synced yet. True once a crash can no longer take back the events up to there.
Task<Result<bool>> is_durable_up_to(store::Store& store, Id position);

struct Backlog {
  std::int64_t size = 0;
  std::optional<Instant> oldest;

  void add(std::int64_t count, Id first_event);
};
// What follows that position, in the journal and the outbox.
Backlog backlog_after(store::Reader& reader, Id position);

std::optional<Message> find_event(store::Reader& reader, std::string_view id);

// An order's first event of that type from that id on. Quick if the id is the event's own, or just before it.
std::optional<Message> find_order_event(store::Reader& reader, std::string_view order_no, std::string_view type,
                                        Id from);

struct Listing {
  std::vector<Message> messages;
  std::optional<Id> next;
};
// Newest first. With an order number the search is bounded, so a page may be short and still have a next.
Listing list_events(store::Reader& reader, const http::Page& page, std::string_view order_no);

// Each deletes some of what lies before `limit`. True if there is more.
bool retire_filed(store::Batch& batch, Id limit);
bool retire_unfiled(store::Batch& batch, Id limit);

}  // namespace orderonce::events
