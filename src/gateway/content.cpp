#include "gateway/content.hpp"

#define ZLIB_CONST
#include <zlib.h>

#include "core/bytes.hpp"
#include "core/encoding.hpp"
#include "core/text.hpp"
#include "gateway/multipart.hpp"
#include "guard/keys.hpp"

namespace orderonce::gateway {
namespace {

using Type = json::Value::Type;

// A parsed document can take fifty times the memory of its text, so a larger one is compared as bytes.
constexpr std::size_t kMaxParsedSize = 1 << 20;

// JSON would replace what is not UTF-8, and so make two GBK texts one.
std::string as_json_text(std::string_view bytes) {
  constexpr char kMark = '\x01';
  return !bytes.starts_with(kMark) && to_valid_utf8(bytes) == bytes ? std::string(bytes) : kMark + to_hex(bytes);
}

json::Value text_member(std::string_view name, std::string_view text) {
  return {.type = Type::string, .name = as_json_text(name), .text = as_json_text(text)};
}

json::Value form_of(std::string_view encoded) {
  json::Value form{.type = Type::object};
  for (const auto& [name, value] : http::Parameters(encoded)) form.children.push_back(text_member(name, value));
  return form;
}

json::Value upload_of(const std::vector<Part>& parts) {
  json::Value form{.type = Type::object};
  for (const Part& part : parts) {
    if (!part.file_name && part.bytes.size() <= kMaxParsedSize) {
      form.children.push_back(text_member(part.name, part.bytes));
      continue;
    }
    form.children.push_back({.type = Type::object,
                             .name = as_json_text(part.name),
                             .children = {text_member("filename", part.file_name.value_or("")),
                                          text_member("sha256", to_hex(sha256(part.bytes)))}});
  }
  return form;
}

// gzip stamps its output with the time, so a retry that is packed again has other bytes.
std::optional<std::string> unpack(std::string_view packed) {
  constexpr int kGzipOrZlib = MAX_WBITS + 32;
  std::string bytes(kMaxParsedSize, '\0');
  z_stream stream{.next_in = raw_bytes(packed),
                  .avail_in = static_cast<uInt>(packed.size()),
                  .next_out = writable_bytes(bytes),
                  .avail_out = static_cast<uInt>(bytes.size())};
  const bool is_whole = inflateInit2(&stream, kGzipOrZlib) == Z_OK && inflate(&stream, Z_FINISH) == Z_STREAM_END;
  inflateEnd(&stream);
  if (!is_whole || stream.avail_in != 0) return std::nullopt;
  bytes.resize(stream.total_out);
  return bytes;
}

template <class Value>
std::vector<Value*> follow(Value& root, std::span<const std::string> steps) {
  std::vector<Value*> found{&root};
  for (const std::string& step : steps) {
    const std::int64_t index = parse_integer(step).value_or(-1);
    for (Value* parent : std::exchange(found, {})) {
      for (std::int64_t at = 0; Value& child : parent->children) {
        if (parent->type == Type::array ? at++ == index : child.name == step) found.push_back(&child);
      }
    }
  }
  return found;
}

}  // namespace

Content::Content(const http::Request& request, Reading reading) : query_(form_of(request.query())) {
  std::erase_if(query_.children, [](const json::Value& field) { return field.name == guard::kKeyParameter; });
  const auto unpacked = request.headers.find("Content-Encoding") ? unpack(request.body) : std::nullopt;
  read_body(request.headers, unpacked ? *unpacked : request.body, reading);
}

void Content::read_body(const http::Headers& headers, std::string_view bytes, Reading reading) {
  const std::string type = http::media_type_of(headers).name;
  kind_ = "form";
  if (type == "multipart/form-data") {
    if (const auto parts = parse_multipart(headers.find("Content-Type").value_or(""), bytes)) {
      body_ = upload_of(*parts);
      return;
    }
  } else if (bytes.size() <= kMaxParsedSize) {
    const bool may_be_json = reading == Reading::lenient || type == "application/json" || type.ends_with("+json");
    if (auto document = json::parse(may_be_json ? bytes : "")) {
      kind_ = "json";
      body_ = std::move(*document);
      return;
    }
    if (type == "application/x-www-form-urlencoded" && !bytes.empty()) {
      body_ = form_of(bytes);
      return;
    }
  }
  kind_ = "bytes";
  body_ = text_member("", to_hex(sha256(bytes)));
}

std::vector<const json::Value*> Content::at(const Pointer& pointer) const {
  return follow(pointer.is_in_query ? query_ : body_, pointer.steps);
}

std::optional<std::string> Content::values_at(const std::vector<Pointer>& pointers) const {
  std::string text;
  for (const Pointer& pointer : pointers) {
    const auto values = at(pointer);
    if (values.empty() || values.front()->type == Type::null) return std::nullopt;
    for (const json::Value* value : values) append_part(text, json::canonical(*value));
    text += ';';
  }
  return text;
}

void Content::leave_out(const Pointer& pointer) {
  const std::span<const std::string> steps = pointer.steps;
  for (json::Value* parent : follow(pointer.is_in_query ? query_ : body_, steps.first(steps.size() - 1))) {
    if (parent->type == Type::array) {
      // Emptied and not removed, so that its neighbours keep their places.
      for (json::Value* element : follow(*parent, steps.last(1))) *element = {.text = "null"};
    } else {
      std::erase_if(parent->children, [&](const json::Value& member) { return member.name == steps.back(); });
    }
  }
}

std::string Content::query_text() const { return json::canonical(query_); }

std::string Content::body_text() const { return std::string(kind_).append(json::canonical(body_)); }

bool matches(const AnswerRule& rule, const http::Response& answer) {
  const auto has = [](const auto& list, const auto& item) { return std::ranges::contains(list, item); };
  if (!rule.statuses.empty() && !has(rule.statuses, answer.status)) return false;
  if (rule.body && trim_unicode(answer.body) != *rule.body) return false;
  if (!rule.pointer) return true;
  const auto document = json::parse(answer.body);
  if (!document) return false;
  const auto found = follow(*document, rule.pointer->steps);
  return found.size() == 1 && has(rule.values, found.front()->text);
}

}  // namespace orderonce::gateway
