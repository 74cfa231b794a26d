#include "events/journal.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"

namespace orderonce::events {
namespace {

// Several times what one commit can emit, so that filing outruns the orders.
constexpr std::int64_t kFiledAtOnce = 4096;
constexpr std::size_t kEventsInPage = 256;
constexpr std::int64_t kPagesAtOnce = 32;
// A search by order has no index, as that would cost every order a write at a random place.
constexpr std::int64_t kSearchedAtOnce = 200'000;
// How far the clock of the node that emitted an event may lag behind that of the node that made its order.
constexpr Millis kClockSlack = 1h;
// From the start of a batch to its last event, with room for one that waited for a lock.
constexpr Millis kLongestBatch = 1min;
constexpr Id kLastId = std::numeric_limits<Id>::max();
constexpr std::string_view kOrderMember = R"("order_no":")";

// Zero for what is no order number of ours.
Id order_id_in(std::string_view data) {
  const auto at = data.find(kOrderMember);
  if (at == std::string_view::npos) return 0;
  data.remove_prefix(at + kOrderMember.size());
  return id_in_public_number(take_until(data, '"')).value_or(0);
}

struct Page {
  static constexpr store::TableSpec kTable{"event_pages"};

  Id id = 0;               // the position of its last event
  std::int64_t total = 0;  // events filed up to there
  Id lowest_event = kLastId;
  Id lowest_order = kLastId;
  Id highest_order = 0;
  std::string entries;  // a line for each event: position, id, type and data

  void append(Message message) {
    const Id order = order_id_in(message.data);
    id = message.position;
    lowest_event = std::min(lowest_event, message.event_id());
    lowest_order = std::min(lowest_order, order);
    highest_order = std::max(highest_order, order);
    // In JSON a line break can only be white space.
    std::ranges::replace(message.data, '\n', ' ');
    entries += fmt::format("{} {} {} {}\n", id, message.id, message.type, message.data);
  }

  template <class Keep>
  void unpack_into(std::vector<Message>& messages, Keep keep) const {
    for (std::string_view rest = entries; !rest.empty();) {
      std::string_view line = take_until(rest, '\n');
      Message message{.position = parse_integer(take_until(line, ' ')).value_or(0)};
      message.id = take_until(line, ' ');
      message.type = take_until(line, ' ');
      message.data = line;
      if (keep(message)) messages.push_back(std::move(message));
    }
  }

  store::Key key() const { return id; }
  void columns(store::Columns& column) {
    column.fixed("id", id)
        .fixed("total", total)
        .fixed("lowest_event", lowest_event)
        .fixed("lowest_order", lowest_order)
        .fixed("highest_order", highest_order)
        .fixed("entries", entries);
  }
};

// All that the writer needs of a row to delete it.
template <class Row>
struct KeyOf {
  static constexpr store::TableSpec kTable{Row::kTable.name, store::LockOrder::others, false};

  Id id = 0;

  store::Key key() const { return id; }
  void columns(store::Columns& column) { column.fixed("id", id); }
};

// Prepared beside the writer, which is left only the deleting and the appending.
struct Filing : store::Command {
  JournalEnd before;
  std::vector<Id> events;
  std::vector<Page> pages;

  static Filing prepare(store::Reader& reader) {
    Filing filing;
    JournalEnd end = filing.before = reader.find<JournalEnd>(JournalEnd::kId).value_or(JournalEnd{});
    reader.each<Event>("1 = 1 ORDER BY id LIMIT ?", {kFiledAtOnce}, [&](Event event) {
      if (filing.events.size() % kEventsInPage == 0) filing.pages.emplace_back();
      filing.events.push_back(event.id);
      Message message = Message::of(std::move(event));
      message.position = end.last_position = std::max(end.last_position + 1, filing.events.back());
      filing.pages.back().append(std::move(message));
      filing.pages.back().total = ++end.total;
    });
    return filing;
  }

  void prefetch(store::Batch& batch) override {
    batch.want<JournalEnd>(JournalEnd::kId);
    for (const Id id : events) batch.want<KeyOf<Event>>(id);
  }

  void decide(store::Batch& batch) override {
    JournalEnd& end = JournalEnd::lock(batch);
    if (end.total != before.total) return;  // filed meanwhile, by another node or by our own unanswered commit
    // One that has gone since it was read is past its retention, or was lost with its change in a crash.
    if (!std::ranges::all_of(events, [&](Id id) { return batch.find<KeyOf<Event>>(id) != nullptr; })) return;
    for (const Id id : events) batch.erase(batch.get<KeyOf<Event>>(id));
    for (const Page& page : pages) batch.insert(page);
    end.last_position = pages.back().id;
    end.total = pages.back().total;
  }
};

Id place_of(const Message& message) { return message.position != 0 ? message.position : message.event_id(); }

// How far back from `before` one search may go in that table.
template <class Row>
Id search_floor(store::Reader& reader, Id lowest, Id before) {
  const auto sql =
      fmt::format("SELECT id FROM {} WHERE id >= ? AND id < ? ORDER BY id DESC LIMIT 1 OFFSET ?", Row::kTable.name);
  return std::max(lowest, reader.integer(sql, {lowest, before, kSearchedAtOnce}));
}

template <class Row>
bool retire_before(store::Batch& batch, Id limit, std::int64_t most) {
  const auto rows = batch.select<KeyOf<Row>>("id < ? ORDER BY id LIMIT ?", {limit, most});
  for (const auto* row : rows) batch.erase(*row);
  return std::ssize(rows) == most;
}

}  // namespace

JournalEnd& JournalEnd::lock(store::Batch& batch) {
  const auto* end = batch.find<JournalEnd>(kId);
  return end != nullptr ? batch.edit(*end) : batch.insert(JournalEnd{});
}

Task<Result<bool>> file_events(store::Store& store) {
  auto filing = co_await store.read([](store::Reader& reader) -> Result<Filing> { return Filing::prepare(reader); });
  if (!filing) co_return fail(filing);
  if (filing->events.empty()) co_return false;
  if (auto committed = co_await store.commit(*filing); !committed) co_return fail(committed);
  co_return std::ssize(filing->events) == kFiledAtOnce;
}

std::vector<Message> read_after(store::Reader& reader, Id position) {
  std::vector<Message> messages;
  reader.each<Page>("id > ? ORDER BY id LIMIT ?", {position, kPagesAtOnce}, [&](const Page& page) {
    page.unpack_into(messages, [&](const Message& message) { return message.position > position; });
  });
  return messages;
}

Task<Result<bool>> is_durable_up_to(store::Store& store, Id position) {
  return store.write([position](store::Batch& batch) -> Result<bool> {
    const auto* end = batch.find<JournalEnd>(JournalEnd::kId);
    return end != nullptr && end->last_position >= position;
  });
}

void Backlog::add(std::int64_t count, Id first_event) {
  if (count == 0) return;
  size += count;
  oldest = std::min(oldest.value_or(Instant::max()), time_of(first_event));
}

Backlog backlog_after(store::Reader& reader, Id position) {
  Backlog backlog;
  for (const Page& next : reader.select<Page>("id > ? ORDER BY id LIMIT 1", {position})) {
    std::vector<Message> rest;
    next.unpack_into(rest, [&](const Message& message) { return message.position > position; });
    backlog.add(std::ssize(rest) + reader.integer("SELECT total FROM event_journal") - next.total,
                rest.front().event_id());
  }
  reader.query("SELECT COUNT(*), MIN(id) FROM events WHERE id > ?", {position},
               [&](store::Cells cells) { backlog.add(cells[0].number, cells[1].number); });
  return backlog;
}

std::optional<Message> find_event(store::Reader& reader, std::string_view id) {
  const auto event_id = id_in_public_number(id);
  if (!event_id) return std::nullopt;
  if (auto event = reader.find<Event>(*event_id)) {
    if (Message message = Message::of(std::move(*event)); message.id == id) return message;
  }
  std::vector<Message> found;
  // The first such page holds it, unless later ones overtook it.
  const std::string needle = fmt::format(" {} ", id);
  reader.each<Page>(
      "id >= ? AND lowest_event <= ? AND INSTR(entries, ?) > 0 ORDER BY id LIMIT 1", {*event_id, *event_id, needle},
      [&](const Page& page) { page.unpack_into(found, [&](const Message& message) { return message.id == id; }); });
  return found.empty() ? std::nullopt : std::optional(found.front());
}

std::optional<Message> find_order_event(store::Reader& reader, std::string_view order_no, std::string_view type,
                                        Id from) {
  const std::string needle = json::Writer().field("order_no", order_no).take();
  const auto ids_in = [from](Millis span) { return first_id_at(time_of(from) + span); };
  std::vector<Message> found;
  reader.each<Page>("id >= ? AND id < ? AND lowest_event < ? AND INSTR(entries, ?) > 0 ORDER BY id LIMIT 1",
                    {from, ids_in(kClockSlack), ids_in(kLongestBatch), fmt::format(" {} {{{}", type, needle)},
                    [&](const Page& page) {
                      page.unpack_into(found, [&](const Message& message) {
                        return message.event_id() >= from && message.type == type && message.data.contains(needle);
                      });
                    });
  if (!found.empty()) return found.front();
  const auto unfiled =
      reader.select<Event>("id >= ? AND id < ? AND type = ? AND INSTR(data, ?) > 0 ORDER BY id LIMIT 1",
                           {from, ids_in(kLongestBatch), type, needle});
  return unfiled.empty() ? std::nullopt : std::optional(Message::of(unfiled.front()));
}

Listing list_events(store::Reader& reader, const http::Page& page, std::string_view order_no) {
  const bool is_search = !order_no.empty();
  const Id order = id_in_public_number(order_no).value_or(0);
  const std::string needle = is_search ? json::Writer().field("order_no", order_no).take() : "{";
  const Id lowest = order != 0 ? first_id_at(time_of(order) - kClockSlack) : 0;
  const Id floor = is_search ? std::max(search_floor<Event>(reader, lowest, page.before),
                                        search_floor<Page>(reader, lowest, page.before))
                             : lowest;

  std::vector<Message> found;
  const auto is_wanted = [&](const Message& message) {
    return message.position >= floor && message.position < page.before && message.data.contains(needle);
  };
  // The page that the cursor points into ends at or after it.
  Id top = reader.integer("SELECT id FROM event_pages WHERE id >= ? ORDER BY id LIMIT 1", {page.before});
  if (top == 0) top = page.before;
  for (std::int64_t read = kPagesAtOnce; read == kPagesAtOnce && std::ssize(found) <= page.limit;) {
    read = 0;
    reader.each<Page>(
        "id >= ? AND id <= ? AND lowest_order <= ? AND highest_order >= ? AND INSTR(entries, ?) > 0 "
        "ORDER BY id DESC LIMIT ?",
        {floor, top, is_search ? order : kLastId, order, needle, kPagesAtOnce}, [&](const Page& filed) {
          filed.unpack_into(found, is_wanted);
          top = filed.id - 1;
          ++read;
        });
  }
  reader.each<Event>("id >= ? AND id < ? AND INSTR(data, ?) > 0 ORDER BY id DESC LIMIT ?",
                     {floor, page.before, needle, page.rows_to_read()},
                     [&](Event event) { found.push_back(Message::of(std::move(event))); });

  std::ranges::sort(found, std::greater(), place_of);
  std::optional<Id> next = floor > lowest ? std::optional(floor) : std::nullopt;
  if (std::ssize(found) > page.limit) {
    found.resize(static_cast<std::size_t>(page.limit));
    next = place_of(found.back());
  }
  return {std::move(found), next};
}

bool retire_filed(store::Batch& batch, Id limit) { return retire_before<Page>(batch, limit, kPagesAtOnce); }

bool retire_unfiled(store::Batch& batch, Id limit) { return retire_before<Event>(batch, limit, kFiledAtOnce); }

}  // namespace orderonce::events
