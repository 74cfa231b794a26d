#pragma once

#include "gateway/settings.hpp"

namespace orderonce::gateway {

// What a request's query and body mean. JSON is read by value, a form or an upload as an object of its fields, and
// anything else as bytes.
class Content {
 public:
  enum class Reading : std::uint8_t {
    lenient,  // JSON is often sent under another type, as curl and jQuery do unless told
    as_declared,
  };

  explicit Content(const http::Request& request, Reading reading = Reading::lenient);

  // Several, where members share a name: backends differ on which one counts.
  std::vector<const json::Value*> at(const Pointer& pointer) const;
  // Stands for the values at all the pointers. Nothing if one is missing or null.
  std::optional<std::string> values_at(const std::vector<Pointer>& pointers) const;
  void leave_out(const Pointer& pointer);

  // The same text for the same meaning.
  std::string query_text() const;
  std::string body_text() const;

 private:
  void read_body(const http::Headers& headers, std::string_view bytes, Reading reading);

  json::Value query_;
  json::Value body_;
  std::string_view kind_;
};

bool matches(const AnswerRule& rule, const http::Response& answer);

}  // namespace orderonce::gateway
