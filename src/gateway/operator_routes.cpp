#include <fmt/core.h>

#include "gateway/gateway.hpp"
#include "http/page.hpp"

namespace orderonce::gateway {
namespace {

using http::Role;

constexpr std::size_t kMaxNoteSize = 500;

Error no_such_request() { return {Code::not_found, "there is no request with this id"}; }

void write_request(json::Writer& out, const Record& record) {
  const std::size_t space = record.request.find(' ');
  out.field("id", format_id(record.id))
      .field("state", record.state)
      .field("method", record.request.substr(0, space))
      .field("path", record.request.substr(space + 1))
      .field_or_null("key", record.sent_key)
      .field_or_null("caller", record.caller)
      .field("status", record.status == 0 ? std::nullopt : std::optional(record.status))
      .field("has_answer", record.answer_size > 0)
      .field_or_null("note", record.note)
      .field("created_at", time_of(record.id))
      .field("settled_at", record.settled_at);
}

Result<http::Response> list_requests(store::Reader& reader, const http::Call& call) {
  const auto page = http::Page::newest_first(call.query);
  if (!page) return fail(page);
  constexpr std::string_view kRange = "id < ? ORDER BY id DESC LIMIT ?";
  const std::string_view wanted = call.query.find("state").value_or("");
  if (wanted.empty())
    return page->respond(reader.select<Record>(kRange, {page->before, page->rows_to_read()}), write_request);
  const auto state = from_name<State>(wanted);
  if (!state) return fail(Code::invalid_request, "state must be " + choices<State>());
  return page->respond(reader.select<Record>(fmt::format("{} AND {}", in_state(*state), kRange),
                                             {*state, page->before, page->rows_to_read()}),
                       write_request);
}

Result<http::Response> show_request(store::Reader& reader, const http::Call& call) {
  const auto record = reader.find<Record>(parse_id(call.path_values[0]).value_or(0));
  if (!record) return std::unexpected(no_such_request());
  return http::json_response(200, json::object_of(*record, write_request));
}

// What repeats of a closed request get, if the operator says.
std::optional<http::Response> read_answer(Fields& body) {
  const auto status = body.optional_integer("status", {200, 599});
  const json::Value* content = body.optional_value("body");
  if (content != nullptr && !status) body.reject("status", "is required with body");
  if (!status) return std::nullopt;
  if (content == nullptr) return http::Response{.status = static_cast<int>(*status)};
  return http::json_response(static_cast<int>(*status), json::serialize(*content));
}

guard::ParsedWrite settle_unknown(const Answers& answers, State verdict, http::Call& call, Fields& body) {
  const Id id = parse_id(call.path_values[0]).value_or(0);
  const auto note = body.optional_text("note", kMaxNoteSize);
  const auto answer = verdict == State::closed ? read_answer(body) : std::nullopt;
  return guard::write_with([=, &answers](store::Batch& batch) -> Result<guard::Reply> {
    const auto* record = batch.find<Record>(id);
    if (record == nullptr) return std::unexpected(no_such_request());
    if (record->state != State::unknown && record->state != verdict) {
      return fail(Code::wrong_state, fmt::format("the request is {}, not unknown", name_of(record->state)));
    }
    if (record->state == State::unknown) {
      Record& settled = settle(batch, *record, verdict);
      settled.note = note.value_or(settled.note);
      if (answer) keep_answer(batch, settled, answer->status, answers.seal(*answer, settled.scoped_key.bytes));
    }
    return guard::Reply{.body = json::object_of(*record, write_request)};
  });
}

void write_pointers(json::Writer& out, std::string_view name, const std::vector<Pointer>& pointers) {
  out.name(name).begin_array();
  for (const Pointer& pointer : pointers) out.value(pointer.text);
  out.end_array();
}

void write_rule(json::Writer& out, std::string_view name, const std::optional<AnswerRule>& rule) {
  if (!rule) {
    out.field(name, std::nullopt);
    return;
  }
  out.name(name)
      .begin_object()
      .field("body", rule->body)
      .field_or_null("pointer", rule->pointer ? rule->pointer->text : "");
  out.name("in").begin_array();
  for (const std::string& value : rule->values) out.value(value);
  out.end_array().name("status").begin_array();
  for (const std::int64_t status : rule->statuses) out.value(status);
  out.end_array().end_object();
}

void write_route(json::Writer& out, const Route& route) {
  out.field("match", route.name())
      .field("key", route.key)
      .field("key_header", route.key_header)
      .field_or_null("key_field", route.key_field ? route.key_field->text : "")
      .field("window_ms", route.window.count())
      .field("observe", route.is_observed);
  write_pointers(out, "key_fields", route.key_fields);
  write_pointers(out, "same_when", route.same_when);
  write_pointers(out, "ignore", route.ignore);
  write_rule(out, "retry_when", route.retry_when);
  write_rule(out, "success_when", route.success_when);
}

Task<Result<http::Response>> list_routes(const GatewaySettings& settings) {
  json::Writer out = json::object();
  out.field("upstream", (settings.upstream->is_https ? "https://" : "http://") + settings.upstream->authority)
      .field("caller", settings.caller->text)
      .objects("data", settings.routes, write_route)
      .field("next_cursor", std::nullopt);
  co_return http::json_response(200, out.end_object().take());
}

}  // namespace

void add_operator_routes(Gateway& gateway, guard::Api& api) {
  api.read("GET /admin/v1/requests", Role::admin, list_requests);
  api.read("GET /admin/v1/requests/{id}", Role::admin, show_request);
  const auto settling_as = [&](State verdict) {
    return [&gateway, verdict](http::Call& call, Fields& body) {
      return settle_unknown(gateway.answers, verdict, call, body);
    };
  };
  api.write("POST /admin/v1/requests/{id}/release", Role::admin, guard::KeyRule::optional,
            settling_as(State::released));
  api.write("POST /admin/v1/requests/{id}/close", Role::admin, guard::KeyRule::optional, settling_as(State::closed));
  api.serve("GET /admin/v1/routes", Role::admin,
            [&gateway](http::Call& /*call*/) { return list_routes(gateway.settings); });
}

}  // namespace orderonce::gateway
