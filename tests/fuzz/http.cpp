// HTTP on the wire, and what is read from its headers.
#include <fmt/core.h>

#include "core/encoding.hpp"
#include "core/text.hpp"
#include "fuzz/target.hpp"
#include "http/page.hpp"
#include "http/problem.hpp"
#include "http/router.hpp"

namespace orderonce::fuzz {
namespace {

// Gives its bytes a few at a time and then ends. It never waits, so it needs no loop.
class BytesStream final : public http::Stream {
 public:
  BytesStream(std::string_view bytes, std::size_t piece_size) : bytes_(bytes), piece_size_(piece_size) {}

  Task<http::Io<std::size_t>> read_some(std::span<char> buffer, Tick /*deadline*/) override {
    if (bytes_.empty()) co_return std::unexpected(http::IoError{http::IoError::Kind::closed, ""});
    const std::size_t size = bytes_.copy(buffer.data(), std::min(buffer.size(), piece_size_));
    bytes_.remove_prefix(size);
    co_return size;
  }
  Task<http::Io<void>> write(std::string_view /*bytes*/, Millis /*patience*/) override { co_return {}; }
  bool is_quiet() override { return bytes_.empty(); }
  void end_sending() override {}
  void close() override {}

 private:
  std::string_view bytes_;
  std::size_t piece_size_;
};

template <class Value>
Value at_once(Task<Value> task) {
  task.await_suspend(std::noop_coroutine());
  return task.await_resume();
}

enum class Side : std::uint8_t { requests, responses, answers_to_head };

// Nothing unless it is whole. It is framed as it came, but in one chunk.
std::optional<std::string> read_body(http::MessageReader& reader, const http::Headers& headers, Side side) {
  const auto length = reader.content_length();
  const bool has_body = !reader.is_done();
  std::string body;
  while (true) {
    const auto piece = at_once(reader.read_some(Tick::max()));
    if (!piece) return std::nullopt;
    if (piece->empty()) break;
    body += *piece;
  }
  require(reader.is_done(), "an empty piece is the end");
  const auto lengths = headers.find_all("Content-Length");
  const auto codings = headers.find_all("Transfer-Encoding");
  require(lengths.size() + codings.size() <= 1, "a message has one framing");
  if (side == Side::requests || has_body) {
    require(lengths.empty() || (std::stoull(std::string(lengths[0])) == body.size() && length == body.size()),
            "a body has the length that it states");
    require(codings.empty() || (has_body && equals_ignoring_case(codings[0], "chunked")), "only chunks are a coding");
  }
  require(side != Side::requests || !lengths.empty() || !codings.empty() || body.empty(), "no framing, no body");
  if (codings.empty() || !has_body) return body;
  std::string chunks;
  http::append_chunk(chunks, body);
  return chunks.append(http::kLastChunk);
}

// The whole messages at the start of the bytes, each written out again.
std::string messages_in(std::string_view bytes, Side side, std::size_t piece_size) {
  BytesStream stream(bytes, piece_size);
  http::MessageReader reader(stream);
  std::string messages;
  for (bool goes_on = true; goes_on && at_once(reader.await_message(Tick::max()));) {
    http::Request request;
    http::Response response;
    if (!at_once(side == Side::requests ? reader.read_head(request, Tick::max())
                                        : reader.read_head(response, side == Side::answers_to_head, Tick::max()))) {
      break;
    }
    const std::string_view version = reader.is_http_1_0() ? "HTTP/1.0" : "HTTP/1.1";
    std::string head = side == Side::requests ? fmt::format("{} {} {}", request.method, request.target, version)
                                              : fmt::format("{} {:03} x", version, response.status);
    require(std::ranges::count(head, ' ') == 2 && head.find_first_of("\r\n\t") == head.npos,
            "a first line has 3 words");
    const http::Headers& headers = side == Side::requests ? request.headers : response.headers;
    headers.append_to(head += "\r\n");
    require(!head.contains('\0'), "a head has no zero byte");
    for (const http::Header& header : headers) {
      require(!header.name.empty() && header.name.find_first_of(" \t:") == std::string::npos, "a name is one word");
    }
    const auto body = read_body(reader, headers, side);
    if (!body) break;
    messages.append(head).append("\r\n").append(*body);
    goes_on = reader.keeps_alive();
  }
  return messages;
}

template <Side kSide>
bool check_messages(std::string_view bytes) {
  const std::string whole = messages_in(bytes, kSide, bytes.size());
  require(messages_in(bytes, kSide, 1 + (bytes.size() / 64)) == whole, "a split read equals a whole read");
  require(messages_in(whole, kSide, whole.size()) == whole, "a message that is passed on is read the same");
  return !whole.empty();
}

bool check_address(std::string_view range) {
  const auto address = http::Address::parse(range.substr(0, range.find('/')));
  if (address)
    require(http::Address::parse(address->text())->bytes == address->bytes, "an address survives a round trip");
  http::TrustedProxies proxies;
  if (!proxies.add(range)) return false;
  require(address && proxies.contains(*address), "a range holds its own address");
  return true;
}

bool check_forwarded_for(std::string_view written) {
  http::TrustedProxies proxies;
  proxies.add("10.0.0.0/8");
  const auto client_of = [&](std::string_view peer, const std::string& hops) {
    return proxies.client_of(*http::Address::parse(peer), {{"X-Forwarded-For", hops}}).subscriber();
  };
  require(client_of("192.0.2.1", std::string(written)) == "192.0.2.1", "a stranger is not believed");
  require(client_of("10.0.0.1", fmt::format("{}, 192.0.2.1", written)) == "192.0.2.1", "a client cannot hide");
  return client_of("10.0.0.1", std::string(written)) != "10.0.0.1";
}

// A pattern, a line break, and a path.
bool check_route(std::string_view path) {
  const auto pattern = http::Pattern::parse(take_until(path, '\n'));
  if (!pattern) return false;
  require(pattern->covers(*pattern), "a pattern covers itself");
  std::vector<std::string> segments;
  for (const std::string_view segment : split(path, '/')) segments.push_back(percent_decode(segment));
  const auto values = pattern->match(segments);
  if (!values) return false;
  require(std::ranges::none_of(*values, &std::string::empty), "a placeholder stands for something");
  segments.emplace_back("more");
  require(!pattern->match(segments), "a longer path is another route");
  return true;
}

bool check_query(std::string_view query) {
  const http::Parameters fields(query);
  require(std::ranges::equal(http::Parameters(respelt_form(query)), fields), "equal queries have equal fields");
  const auto page = http::Page::newest_first(fields);
  if (!accepted(page)) return false;
  require(page->limit >= 1 && page->limit <= 1000, "a page is bounded");
  return true;
}

bool check_header_values(std::string_view text) {
  static const http::Authenticator authenticator({.api_key = Secret(),
                                                  .admin_key = Secret("", {to_hex(random_bytes(16))}),
                                                  .jwt_secret = Secret(),
                                                  .allows_guests = true},
                                                 MasterKey(random_bytes(32)));
  const std::string value(text);
  const http::Headers headers{{"Cookie", value}, {"Content-Type", value}, {"Accept-Language", value}};
  const http::Headers bearing{{"Authorization", value}};
  require(!authenticator.identify(headers, true) && !authenticator.identify(bearing, true),
          "what nobody signed names no caller");
  const std::string issued = authenticator.guest_cookie("guest-1", false);
  const auto guest = authenticator.identify({{"Cookie", issued.substr(0, issued.find(';') + 1) + value}}, false);
  require(guest && guest->user_id == "guest-1", "other cookies do not hide a guest's");

  const auto cookie = headers.cookie("id");
  require(!cookie || !cookie->contains(';'), "a cookie ends at the next");
  const http::MediaType type = http::media_type_of(headers);
  const http::MediaType lowered = http::media_type_of({{"content-type", to_lower(text)}});
  require(type.name == lowered.name && type.charset == lowered.charset, "a media type has no letter case");
  require(json::parse(http::problem({Code::not_found, value}, headers).body).has_value(), "a problem is JSON");
  return cookie || !type.charset.empty() || http::prefers_chinese(headers);
}

}  // namespace

Target http_target() {
  return {
      {"requests",
       check_messages<Side::requests>,
       {"POST /a?b=c HTTP/1.1\r\nHost: x\r\nContent-Length: 2\r\n\r\n{}\r\nGET * HTTP/1.0\r\nConnection: "
        "keep-alive\r\n\r\n",
        "PUT http://x/ HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n2;a=\"b\"\r\nab\r\nA\r\n0123456789\r\n0\r\nT: "
        "v\r\n\r\n"
        "GET / HTTP/1.1\r\nConnection: close\r\nEmpty:\r\n\r\n",
        "PUT / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n"}},
      {"responses",
       check_messages<Side::responses>,
       {"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\nContent-Length: 1\r\n\r\naHTTP/1.0 500 \r\n\r\nto the end",
        "HTTP/1.1 304 x\r\nContent-Length: 9\r\n\r\nHTTP/1.1 201 x\r\nTransfer-Encoding: "
        "chunked\r\n\r\n1\r\na\r\n0\r\n\r\n"}},
      {"answers to HEAD", check_messages<Side::answers_to_head>, {"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n"}},
      {"addresses", check_address, {"10.1.2.3/8", "fe80::1%eth0/64", "::ffff:1.2.3.4"}},
      {"X-Forwarded-For", check_forwarded_for, {"x, [2001:db8::1]:80, 10.0.0.2:443"}},
      {"routes", check_route, {"POST /v1/orders/{no}/c%61ncel\nv1/orders/A%2FB/cancel"}},
      {"queries", check_query, {"limit=10&cursor=0123456789ABC&a=b+%63&&d"}},
      {"header values",
       check_header_values,
       {"orderonce_guest=guest-1.00; id=\"1\"", "Text/CSV; Charset=\"GBK\"", "en;q=0.5, zh-CN"}},
  };
}

}  // namespace orderonce::fuzz
