// JSON, and the small values that settings and requests are made of.
#include <fmt/core.h>

#include <cmath>

#include "channels/bills/cells.hpp"
#include "channels/china.hpp"
#include "core/encoding.hpp"
#include "core/fields.hpp"
#include "core/ids.hpp"
#include "core/server_url.hpp"
#include "core/text.hpp"
#include "fuzz/target.hpp"
#include "http/client.hpp"

namespace orderonce::fuzz {
namespace {

bool same_tree(const json::Value& left, const json::Value& right) {
  return left.type == right.type && left.name == right.name && left.text == right.text &&
         std::ranges::equal(left.children, right.children, same_tree);
}

json::Value& last_leaf(json::Value& value) { return value.children.empty() ? value : last_leaf(value.children.back()); }

json::Value parsed_again(const std::string& text) {
  auto value = json::parse(text);
  require(value.has_value(), "JSON that was written can be read");
  return std::move(*value);
}

bool check_json(std::string_view text) {
  auto value = json::parse(text);
  if (!accepted(value)) return false;
  require(same_tree(parsed_again(json::serialize(*value)), *value), "JSON survives a round trip");
  const std::string canonical = json::canonical(*value);
  if (const auto other = json::parse(respelt(*value))) {
    require(json::canonical(*other) == canonical, "equal JSON has one canonical form");
  }
  if (const auto again = json::parse(canonical)) {
    require(json::canonical(*again) == canonical, "the canonical form is its own");
  }

  json::Value& leaf = last_leaf(*value);
  if (const auto number = leaf.integer()) {
    require(json::canonical(parsed_again(std::to_string(*number))) == json::canonical(leaf), "an integer is exact");
  }
  const bool is_number = leaf.type == json::Value::Type::number;
  leaf.text.insert(std::min(leaf.text.find_first_of("eE"), leaf.text.size()), "1");
  if (!is_number) leaf.type = json::Value::Type::string;
  require(json::canonical(*value) != canonical, "other JSON has another canonical form");
  return true;
}

// All that an order's body could give, or nothing if it is refused.
std::optional<std::string> read_as_order(const json::Value& body) {
  Fields fields(body);
  const std::string user = fields.text("user", 16);
  std::string read = fmt::format("{} {} {}", user, fields.optional_boolean("again").value_or(false),
                                 format_time(fields.optional_time("at").value_or(Instant())));
  fields.each_object("items", 3, [&](Fields& item) {
    const std::int64_t quantity = item.integer("quantity", {1, 1000});
    require(quantity >= 1 && quantity <= 1000, "a number is within its range");
    read += fmt::format(" {} {}", quantity, item.optional_text("sku").value_or(""));
  });
  if (!accepted(fields.finish())) return std::nullopt;
  require(!user.empty() && user.size() <= 16 && is_printable(read), "a name is short and printable");
  require(body.children.size() <= 4, "no member goes unread");
  return read;
}

bool check_fields(std::string_view text) {
  const auto body = json::parse(text);
  if (!body) return false;
  const auto read = read_as_order(*body);
  if (const auto other = json::parse(respelt(*body))) {
    require(read == read_as_order(*other), "equal JSON gives equal fields");
  }
  return read.has_value();
}

bool check_time(std::string_view text) {
  if (const auto of_bill = channels::parse_bill_time(text)) {
    require(
        channels::parse_bill_time(channels::china_time(*of_bill)) == std::chrono::floor<std::chrono::seconds>(*of_bill),
        "a bill's time survives a round trip");
    return true;
  }
  const auto time = parse_time(text);
  if (!time) return false;
  require(parse_time(format_time(*time)) == time, "a time survives a round trip");
  if (const auto dot = text.find('.'); dot != std::string_view::npos) {
    require(std::ranges::count(text.substr(0, dot), ':') == 2 && text.find_first_of("+-Zz", dot) != text.npos &&
                text.find_first_of("+-Zz", dot) == text.find_first_not_of("0123456789", dot + 1),
            "only seconds have a fraction");
  }
  return true;
}

bool check_duration(std::string_view text) {
  const auto length = parse_duration(text);
  if (!length) return false;
  require(*length >= 0ms && parse_duration(fmt::format("{}ms", length->count())) == length, "a duration is exact");
  return true;
}

bool check_amount(std::string_view text) {
  const auto fen = channels::parse_bill_amount(text);
  if (!fen) return false;
  const Money size = std::abs(*fen);
  require(size <= kMaxAmount && channels::from_yuan(channels::to_yuan(size)) == size, "an amount is exact");
  require(std::llround(std::stod(std::string(text)) * 100) == *fen, "an amount is the number that was written");
  return true;
}

void check_endpoint(const Endpoint& endpoint) {
  const auto again = parse_endpoint(endpoint.text());
  require(again && again->host == endpoint.host && again->port == endpoint.port, "an endpoint survives a round trip");
}

bool check_urls(std::string_view text) {
  if (const auto web = http::Url::parse(text)) {
    check_endpoint(web->endpoint);
    require(web->target.starts_with('/') && is_printable(web->target + web->authority), "a URL fits a request line");
  }
  const auto url = parse_server_url(text, 3306);
  if (!url) return false;
  std::string hosts;
  for (const Endpoint& host : url->hosts) {
    check_endpoint(host);
    hosts += (hosts.empty() ? "" : ",") + host.text();
  }
  const auto again = parse_server_url(fmt::format("{}://{}:{}@{}/{}", url->scheme, percent_encode(url->user),
                                                  percent_encode(url->password), hosts, percent_encode(url->path)),
                                      1);
  require(again && again->user == url->user && again->password == url->password && again->path == url->path &&
              again->hosts.size() == url->hosts.size(),
          "a server's URL survives a round trip");
  return true;
}

bool check_encodings(std::string_view text) {
  require(from_base64(to_base64(text)) == text, "base64 survives a round trip");
  require(percent_decode(percent_encode(text)) == text, "escapes survive a round trip");
  require(percent_decode(text).size() <= text.size(), "decoding adds nothing");
  if (const auto bytes = from_base64(text)) {
    // Only the spare bits of the last digit may differ.
    const std::string again = to_base64(*bytes);
    const auto same = std::ranges::mismatch(text, again).in1 - text.begin();
    require(again.size() == text.size() && std::cmp_greater_equal(same + 1, std::min(again.find('='), again.size())),
            "only base64 is read as base64");
  }
  if (const auto id = parse_id(text)) require(format_id(*id) == text, "an id has one spelling");
  if (const auto id = id_in_public_number(text)) require(text.starts_with(format_id(*id)), "a number holds its id");
  return true;
}

// A charset's name, a line break, and the bytes.
bool check_text(std::string_view bytes) {
  const std::string charset(take_until(bytes, '\n'));
  const std::string valid = to_valid_utf8(bytes);
  require(to_valid_utf8(valid) == valid && (!is_printable(bytes) || valid == bytes), "valid text is left as it is");
  require(trim_unicode(trim_unicode(bytes)) == trim_unicode(bytes), "trimming once is enough");
  require(decode_text("\uFEFF" + valid, charset) == valid, "a signature outranks the charset");
  const auto text = decode_text(bytes, charset);
  if (!accepted(text)) return false;
  require(to_valid_utf8(*text) == *text, "decoded text is UTF-8");
  return true;
}

}  // namespace

Target values_target() {
  return {
      {"JSON",
       check_json,
       {R"({"b":[1,2.50,-0,1e3,12345678901234567890123],"a":{"":null,"a":true,"a":"é\ud83d\ude00\n"}})",
        R"([[[["deep"]]],{},[],-9223372036854775808])", "0.000120E+7"}},
      {"Fields",
       check_fields,
       {R"({"user":"张三","again":true,"at":"2030-01-31T23:59:59+08:00","items":[{"sku":"a","quantity":2}]})",
        R"({"items":[{"quantity":1e2},{"quantity":1.0,"sku":null}],"user":"u"})"}},
      {"times",
       check_time,
       {"2030-01-31T23:59:59+08:00", "2028-02-29t00:00:60.123456z", "2027/1/2 3:04", "2027-01-02 23:59:59"}},
      {"durations", check_duration, {"0", "250ms", "3660d"}},
      {"amounts", check_amount, {"0.01", "-1234.5", "10000000000"}},
      {"URLs",
       check_urls,
       {"mysql://shop:p@ss/%41@db1:3307, [::1]/orders", "redis://localhost", "https://[::1]:8443/a%20b/c"}},
      {"encodings", check_encodings, {"AAECAw==", "a%20b%zz%", "0123456789ABC", "0123456789ABCDEFGHJKMNP"}},
      {"charsets",
       check_text,
       {"UTF-8\n\u3000卡密\u200B", "GBK\n\xD4\xC2\xBF\xA8", "UTF-8\n\xFF\xFE\x61\x53", "Big5\n\xA5\x64"}},
  };
}

}  // namespace orderonce::fuzz
