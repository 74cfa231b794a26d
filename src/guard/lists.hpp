#pragma once

#include <fmt/core.h>

#include "guard/api.hpp"
#include "http/page.hpp"

namespace orderonce::guard {

struct ListOptions {
  // The list runs by this text column, which is the row's key. Without one it runs by `id`, newest first.
  std::string_view name_column;
  // A query parameter that, when given, must equal the column of the same name.
  std::string_view filter;
};

// One page of a table.
template <class Row>
std::vector<Row> read_page(store::Reader& reader, const http::Page& page, const ListOptions& options,
                           std::optional<std::string_view> wanted) {
  const bool is_by_name = !options.name_column.empty();
  const std::string range =
      is_by_name ? fmt::format("{0} > ? ORDER BY {0} LIMIT ?", options.name_column) : "id < ? ORDER BY id DESC LIMIT ?";
  const store::Cell start = is_by_name ? store::Cell(page.after) : store::Cell(page.before);
  if (wanted.value_or("").empty()) return reader.select<Row>(range, {start, page.rows_to_read()});
  return reader.select<Row>(fmt::format("{} = ? AND {}", options.filter, range), {*wanted, start, page.rows_to_read()});
}

// An operator's route that pages through a table. `write` writes one row's members.
template <class Row>
void serve_list(Api& api, std::string_view pattern, void (*write)(json::Writer&, const Row&),
                ListOptions options = {}) {
  api.read(pattern, http::Role::admin, [=](store::Reader& reader, const http::Call& call) -> Result<http::Response> {
    const auto page =
        options.name_column.empty() ? http::Page::newest_first(call.query) : http::Page::by_name(call.query);
    if (!page) return fail(page);
    const auto wanted = options.filter.empty() ? std::nullopt : call.query.find(options.filter);
    return page->respond(read_page<Row>(reader, *page, options, wanted), write);
  });
}

// An operator's route that shows the row whose key is in the path.
template <class Row>
void serve_row(Api& api, std::string_view pattern, void (*write)(json::Writer&, const Row&), const Error& if_absent) {
  api.read(pattern, http::Role::admin, [=](store::Reader& reader, const http::Call& call) -> Result<http::Response> {
    const auto row = reader.find<Row>(call.path_values[0]);
    if (!row) return std::unexpected(if_absent);
    return http::json_response(200, json::object_of(*row, write));
  });
}

}  // namespace orderonce::guard
