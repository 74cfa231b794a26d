#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace orderonce::http {

struct Header {
  std::string name;
  std::string value;
};

// In the order given, with names compared in any case.
class Headers {
 public:
  Headers() = default;
  Headers(std::initializer_list<Header> headers) : headers_(headers) {}

  // The first of that name.
  std::optional<std::string_view> find(std::string_view name) const;
  std::vector<std::string_view> find_all(std::string_view name) const;
  // Whether a comma-separated header, such as Connection, lists the word.
  bool lists(std::string_view name, std::string_view word) const;
  std::optional<std::string_view> cookie(std::string_view name) const;
  // What follows "Bearer" in Authorization.
  std::optional<std::string_view> bearer() const;

  void add(std::string_view name, std::string_view value);
  void set(std::string_view name, std::string_view value);
  void remove(std::string_view name);
  template <class Test>
  void remove_if(Test test) {
    std::erase_if(headers_, test);
  }
  void clear() { headers_.clear(); }

  auto begin() const { return headers_.begin(); }
  auto end() const { return headers_.end(); }
  // As lines on the wire. Throws for a line break inside a header, which would let a value forge others.
  void append_to(std::string& wire) const;

 private:
  std::vector<Header> headers_;
};

struct Request {
  std::string method;
  std::string target;  // path and query, as sent
  Headers headers;
  std::string body;

  std::string_view path() const { return std::string_view(target).substr(0, target.find('?')); }
  std::string_view query() const { return std::string_view(target).substr(std::min(path().size() + 1, target.size())); }
};

struct Response {
  int status = 200;
  Headers headers;
  std::string body;
};

// Not to be cached, as nearly everything here is private or changes.
Response typed_response(int status, std::string_view content_type, std::string body);
inline Response json_response(int status, std::string body) {
  return typed_response(status, "application/json", std::move(body));
}

// A Content-Type, in lower case.
struct MediaType {
  std::string name;
  std::string charset;
};
MediaType media_type_of(const Headers& headers);

// The decoded fields of a query string or a form, in their order.
class Parameters {
 public:
  Parameters() = default;
  explicit Parameters(std::string_view encoded);

  std::optional<std::string_view> find(std::string_view name) const;
  auto begin() const { return fields_.begin(); }
  auto end() const { return fields_.end(); }

 private:
  std::vector<std::pair<std::string, std::string>> fields_;
};

}  // namespace orderonce::http
