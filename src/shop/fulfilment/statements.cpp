#include <fmt/core.h>

#include "core/csv.hpp"
#include "guard/lists.hpp"
#include "shop/fulfilment/ledger.hpp"
#include "shop/fulfilment/routes.hpp"

namespace orderonce::shop {
namespace {

// A statement is built in memory, at about 100 bytes an entry.
constexpr std::int64_t kMaxStatementEntries = 200'000;
constexpr Id kAfterAllIds = std::numeric_limits<Id>::max();

Money balance_before(store::Reader& reader, const std::string& provider_id, Id end) {
  return reader.integer("SELECT SUM(earning) FROM ledger WHERE provider_id = ? AND id < ?", {provider_id, end});
}

void write_entry(json::Writer& out, const LedgerEntry& entry) {
  out.field("id", format_id(entry.id))
      .field("order_no", entry.order_no)
      .field("kind", entry.kind())
      .field("net", entry.change.net)
      .field("commission", entry.change.commission)
      .field("earning", entry.change.earning)
      .field("created_at", time_of(entry.id));
}

Result<http::Response> show_ledger(store::Reader& reader, const http::Call& call) {
  const std::string& provider_id = call.path_values[0];
  const auto page = http::Page::newest_first(call.query);
  if (!page) return fail(page);
  json::Writer out = json::object();
  out.field("balance", balance_before(reader, provider_id, kAfterAllIds));
  page->append(out, guard::read_page<LedgerEntry>(reader, *page, {.filter = "provider_id"}, provider_id), write_entry);
  return http::json_response(200, out.end_object().take());
}

// Those who have an entry. Each is one step along the index, however many entries they have.
Result<http::Response> list_providers(store::Reader& reader, const http::Call& call) {
  struct Provider {
    std::string id;
    store::Key key() const { return id; }
  };
  const auto page = http::Page::by_name(call.query);
  if (!page) return fail(page);
  std::vector<Provider> providers;
  for (std::string after = page->after; std::ssize(providers) < page->rows_to_read(); after = providers.back().id) {
    const auto next = reader.select<LedgerEntry>("provider_id > ? ORDER BY provider_id LIMIT 1", {after});
    if (next.empty()) break;
    providers.push_back({next.front().provider_id});
  }
  return page->respond(providers, [&](json::Writer& out, const Provider& provider) {
    const Id newest = reader.integer("SELECT MAX(id) FROM ledger WHERE provider_id = ?", {provider.id});
    out.field("provider_id", provider.id).field("last_entry_at", time_of(newest));
  });
}

struct Period {
  Id first = 0;
  Id end = kAfterAllIds;
};

// Unknown parameters are refused, since a misspelt one would give a statement of all time to be paid out.
Result<Period> read_period(const http::Parameters& query) {
  Period period;
  for (const auto& [name, value] : query) {
    const auto time = parse_time(value);
    if (!time || (name != "from" && name != "to")) {
      return fail(Code::invalid_request,
                  name + " is wrong; a statement takes from and to, each a time such as 2027-01-01T00:00:00%2B08:00");
    }
    (name == "from" ? period.first : period.end) = first_id_at(std::clamp(*time, time_of(0), time_of(kAfterAllIds)));
  }
  if (period.end < period.first) return fail(Code::invalid_request, "to must not be before from");
  return period;
}

Result<http::Response> download_statement(store::Reader& reader, const http::Call& call) {
  const std::string& provider_id = call.path_values[0];
  const auto period = read_period(call.query);
  if (!period) return fail(period);
  const std::string within = "provider_id = ? AND id >= ? AND id < ?";
  const store::Arguments arguments{provider_id, period->first, period->end};
  if (reader.integer("SELECT COUNT(*) FROM ledger WHERE " + within, arguments) > kMaxStatementEntries) {
    return fail(Code::invalid_request, fmt::format("from and to may span at most {} entries", kMaxStatementEntries));
  }

  std::string file(csv::kSignature);
  csv::append_row(file, {"created_at", "provider_id", "order_no", "kind", "net", "commission", "earning", "balance"});
  Money balance = balance_before(reader, provider_id, period->first);
  const std::string provider_cell = csv::text_cell(provider_id);
  reader.each<LedgerEntry>(within + " ORDER BY id", arguments, [&](const LedgerEntry& entry) {
    balance += entry.change.earning;
    csv::append_row(file, {format_time(time_of(entry.id)), provider_cell, csv::text_cell(entry.order_no), entry.kind(),
                           std::to_string(entry.change.net), std::to_string(entry.change.commission),
                           std::to_string(entry.change.earning), std::to_string(balance)});
  });
  auto response = http::typed_response(200, "text/csv; charset=utf-8", std::move(file));
  response.headers.add("Content-Disposition", "attachment; filename=statement.csv");
  return response;
}

}  // namespace

void add_statement_routes(guard::Api& api) {
  api.read("GET /admin/v1/providers", http::Role::admin, list_providers);
  api.read("GET /admin/v1/providers/{id}/ledger", http::Role::admin, show_ledger);
  api.read("GET /admin/v1/providers/{id}/statement", http::Role::admin, download_statement);
}

}  // namespace orderonce::shop
