#include "app/console/figures.hpp"

#include <fmt/core.h>

#include <map>

#include "core/json_writer.hpp"
#include "core/text.hpp"
#include "risk/cause.hpp"
#include "store/facts.hpp"

namespace orderonce::console {
namespace {

// Every time zone's hours and days are made of whole quarters.
using Quarters = std::chrono::duration<std::int64_t, std::ratio<900>>;
// A few milliseconds of reading, so that a job never keeps a reader from others for long.
constexpr std::int64_t kCountedAtOnce = 20'000;
constexpr std::int64_t kMaxSteps = 400;
constexpr Millis kMaxSpan = 24h * kMaxSteps;

// By series, such as "orders", or the name of a cause or layer.
struct Counts : std::map<std::string, std::int64_t> {};

std::string pack(const Counts& counts) {
  std::string text;
  for (const auto& [series, count] : counts) text += fmt::format("{} {}\n", series, count);
  return text;
}

void unpack(std::string_view text, Counts& counts) {
  while (!text.empty()) {
    const std::string series(take_until(text, ' '));
    counts[series] = parse_integer(take_until(text, '\n')).value_or(0);
  }
}

// Rows do not commit in the order of their ids: a node may stall, or its clock lag. So each is counted twice, once
// promptly and once when even a late one has arrived. Neither count can be too high, and the higher is shown.
struct Quarter {
  static constexpr store::TableSpec kTable{"figures"};

  Id id = 0;  // the first of its time
  Counts prompt;
  Counts late;

  store::Key key() const { return id; }
  void columns(store::Columns& column) { column.fixed("id", id).changing("prompt", prompt).changing("late", late); }
};

struct Pass {
  std::string_view name;  // of its job, and of the fact that says how far it has come
  Counts Quarter::* counts;
  Millis delay;
  Millis pause;
};

constexpr Pass kPromptPass{"count figures", &Quarter::prompt, 1s, 1s};
constexpr Pass kLatePass{"recount figures", &Quarter::late, 10min, 2s};

struct Source {
  std::string_view table;
  std::string_view cells;  // a series, its count, another series, its count...
  std::string_view rest;
};

// Only what never changes can be counted once and for all.
constexpr auto kSources = std::to_array<Source>({
    {"orders", "'orders', COUNT(*)", ""},
    {"payments", "'payments', COUNT(*), 'revenue', SUM(amount)", "AND result = 'applied'"},
    {"gateway_requests", "'requests', COUNT(*)", ""},
    {"interceptions", "cause, SUM(times), layer, SUM(times)", "GROUP BY cause, layer"},
});

Id quarter_of(Id id, Quarters later = Quarters(0)) {
  return first_id_at(std::chrono::floor<Quarters>(time_of(id)) + later);
}

Id position_in(const store::Fact* fact) { return fact != nullptr ? parse_integer(fact->value).value_or(0) : 0; }

// What one step of a pass has counted. It lies within one quarter.
struct Stretch {
  Id previous_end = 0;
  Id begin = 0;
  Id end = 0;
  bool has_more = false;
  Counts counts;
};

Stretch count_next(store::Reader& reader, const Pass& pass) {
  const auto fact = reader.find<store::Fact>(std::string(pass.name));
  const Id limit = first_id_at(now() - pass.delay);
  Stretch stretch{.previous_end = position_in(fact ? &*fact : nullptr), .begin = limit, .end = limit};
  // The nth id of any source from there on, if it is below `below`.
  const auto nth_id = [&](Id from, Id below, std::int64_t n) {
    for (const Source& source : kSources) {
      const auto sql =
          fmt::format("SELECT id FROM {} WHERE id >= ? AND id < ? ORDER BY id LIMIT 1 OFFSET ?", source.table);
      if (const Id id = reader.integer(sql, {from, below, n}); id != 0) below = id;
    }
    return below;
  };
  stretch.begin = nth_id(stretch.previous_end, limit, 0);
  if (stretch.begin == limit) return stretch;
  stretch.end = nth_id(stretch.begin, std::min(limit, quarter_of(stretch.begin, Quarters(1))), kCountedAtOnce);
  stretch.has_more = stretch.end < limit;
  for (const Source& source : kSources) {
    reader.query(fmt::format("SELECT {} FROM {} WHERE id >= ? AND id < ? {}", source.cells, source.table, source.rest),
                 {stretch.begin, stretch.end}, [&](store::Cells cells) {
                   for (std::size_t i = 0; i < cells.size(); i += 2) {
                     if (cells[i + 1].number != 0) stretch.counts[std::string(cells[i].bytes)] += cells[i + 1].number;
                   }
                 });
  }
  return stretch;
}

void add_stretch(store::Batch& batch, const Pass& pass, const Stretch& stretch) {
  const std::string name(pass.name);
  const auto* fact = batch.find<store::Fact>(name);
  if (position_in(fact) != stretch.previous_end) return;  // added by another node, or by our own unanswered commit
  (fact != nullptr ? batch.edit(*fact) : batch.insert(store::Fact{.name = name})).value = std::to_string(stretch.end);
  const Id id = quarter_of(stretch.begin);
  const auto* stored = batch.find<Quarter>(id);
  Quarter& quarter = stored != nullptr ? batch.edit(*stored) : batch.insert(Quarter{.id = id});
  for (const auto& [series, count] : stretch.counts) (quarter.*pass.counts)[series] += count;
}

Task<Result<bool>> take_step(store::Store& store, const Pass& pass) {
  const auto stretch =
      co_await store.read([&](store::Reader& reader) -> Result<Stretch> { return count_next(reader, pass); });
  if (!stretch) co_return fail(stretch);
  if (stretch->begin == stretch->end) co_return false;
  co_return co_await store.write([&](store::Batch& batch) -> Result<bool> {
    add_stretch(batch, pass, *stretch);
    return stretch->has_more;
  });
}

struct Axis {
  Instant from;
  Millis step;
  std::int64_t steps;

  Id id_at(std::int64_t index) const {
    return first_id_at(std::clamp(from + step * index, time_of(0), now() + kMaxSpan));
  }
};

Result<Axis> read_axis(const http::Parameters& query) {
  const auto from = parse_time(query.find("from").value_or(""));
  const auto step = parse_duration(query.find("step").value_or("1h"));
  const auto steps = parse_integer(query.find("steps").value_or("24"));
  if (!from || *from != std::chrono::floor<Quarters>(*from)) {
    return fail(Code::invalid_request, "from must be a time on a quarter hour, such as 2027-01-01T00:00:00%2B08:00");
  }
  if (!step || *step == 0ms || *step % Quarters(1) != 0ms) {
    return fail(Code::invalid_request, "step must be a multiple of 15m, such as 1h or 1d");
  }
  if (!steps || *steps < 1 || *steps > kMaxSteps || *step * *steps > kMaxSpan) {
    return fail(Code::invalid_request,
                fmt::format("steps must be from 1 to {0}, and span at most {0} days", kMaxSteps));
  }
  return Axis{*from, *step, *steps};
}

Result<http::Response> show_figures(store::Reader& reader, const http::Call& call) {
  const auto axis = read_axis(call.query);
  if (!axis) return fail(axis);
  std::vector<Counts> sums(static_cast<std::size_t>(axis->steps));
  reader.each<Quarter>("id >= ? AND id < ?", {axis->id_at(0), axis->id_at(axis->steps)}, [&](Quarter quarter) {
    for (const auto& [series, count] : quarter.late) quarter.prompt[series] = std::max(quarter.prompt[series], count);
    Counts& sum = sums.at(static_cast<std::size_t>((time_of(quarter.id) - axis->from) / axis->step));
    for (const auto& [series, count] : quarter.prompt) sum[series] += count;
  });

  json::Writer out = json::object();
  const auto write_series = [&](const auto& all) {
    for (const std::string_view series : all) {
      out.name(series).begin_array();
      for (Counts& sum : sums) out.value(sum[std::string(series)]);
      out.end_array();
    }
  };
  write_series(names("orders", "payments", "revenue", "requests"));
  out.name("interceptions_by_cause").begin_object();
  write_series(names_of(risk::Cause{}));
  out.end_object().name("interceptions_by_layer").begin_object();
  write_series(names_of(guard::Layer{}));
  return http::json_response(200, out.end_object().end_object().take());
}

}  // namespace

void install_figures(guard::Api& api, store::Jobs& jobs) {
  api.read("GET /admin/v1/figures", http::Role::admin, show_figures);
  for (const Pass* pass : {&kPromptPass, &kLatePass}) {
    jobs.on_one_node(std::string(pass->name), pass->pause,
                     [&store = api.guard().store, pass] { return take_step(store, *pass); });
  }
}

}  // namespace orderonce::console
