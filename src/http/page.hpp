#pragma once

#include <limits>
#include <span>
#include <variant>

#include "core/ids.hpp"
#include "core/json_writer.hpp"
#include "core/result.hpp"
#include "http/message.hpp"

namespace orderonce::http {

// The part of a list that `limit` and `cursor` ask for.
struct Page {
  std::int64_t limit = 0;
  Id before = std::numeric_limits<Id>::max();  // in a list of newest first
  std::string after;                           // in a list by name

  static Result<Page> newest_first(const Parameters& query);
  static Result<Page> by_name(const Parameters& query);

  // One row more than the page holds shows whether another page follows.
  std::int64_t rows_to_read() const { return limit + 1; }

  // Writes `data` and `next_cursor` into an open object. `write` writes one row's members.
  template <class Row, class Write>
  void append(json::Writer& out, const std::vector<Row>& rows, Write write) const {
    const auto shown = std::min(rows.size(), static_cast<std::size_t>(limit));
    out.objects("data", std::span(rows).first(shown), write);
    const auto cursor = [](const auto& key) { return cursor_at(key); };
    out.field_or_null("next_cursor", rows.size() > shown ? std::visit(cursor, rows[shown - 1].key()) : "");
  }

  template <class Row, class Write>
  Response respond(const std::vector<Row>& rows, Write write) const {
    json::Writer out = json::object();
    append(out, rows, write);
    return json_response(200, out.end_object().take());
  }

  static std::string cursor_at(Id id) { return format_id(id); }
  static std::string cursor_at(const std::string& name) { return name; }
};

}  // namespace orderonce::http
