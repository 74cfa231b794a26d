// What requests say: the gateway's reading of paths and bodies, keys, tokens and logins.
#include <fmt/core.h>

#include <map>

#include "core/encoding.hpp"
#include "core/text.hpp"
#include "fuzz/notices.hpp"
#include "fuzz/target.hpp"
#include "gateway/content.hpp"
#include "gateway/multipart.hpp"
#include "gateway/path.hpp"
#include "guard/keys.hpp"
#include "support/archives.hpp"

namespace orderonce::fuzz {
namespace {

constexpr std::string_view kFormType = "application/x-www-form-urlencoded";
constexpr std::string_view kLoginSecret = "a secret of thirty-two characters";

gateway::Content content_of(std::string_view type, std::string_view body, std::string_view coding = "") {
  http::Request request{"POST", "/", {{"Content-Type", std::string(type)}}, std::string(body)};
  if (!coding.empty()) request.headers.add("Content-Encoding", coding);
  return gateway::Content(request, gateway::Content::Reading::as_declared);
}

bool check_path(std::string_view target) {
  const std::string path = gateway::without_origin(target);
  require(gateway::without_origin(path) == path, "a target has one origin");
  const auto segments = gateway::segments_of(path);
  std::string other = "/x/..//.";
  for (const std::string& segment : segments) {
    require(!segment.empty() && segment != "." && segment != "..", "no dot segment is left");
    other += "//" + percent_encode(segment) + ";jsessionid=1";
  }
  require(gateway::segments_of(other) == segments, "each spelling is one path");
  require(!gateway::is_plainly_spelled(other), "another spelling is not plain");
  return gateway::is_plainly_spelled(path) || !segments.empty();
}

// A pointer, a line break, and JSON.
bool check_pointer(std::string_view body) {
  const auto pointer = gateway::Pointer::parse(take_until(body, '\n'));
  const auto document = json::parse(body);
  if (!pointer || !document || !json::parse(respelt(*document))) return false;
  gateway::Content one = content_of("application/json", body);
  gateway::Content other = content_of("application/vnd.shop+json", respelt(*document));
  require(one.values_at({*pointer}) == other.values_at({*pointer}), "equal JSON has equal values");
  const bool was_there = one.values_at({*pointer}).has_value();
  const std::string whole = one.body_text();
  one.leave_out(*pointer);
  other.leave_out(*pointer);
  require(one.body_text() == other.body_text(), "equal JSON has one fingerprint");
  require(!one.values_at({*pointer}) && (!was_there || one.body_text() != whole), "what is left out is gone");
  return was_there;
}

auto sorted_fields(std::string_view form) {
  const http::Parameters parameters(form);
  return std::multimap(parameters.begin(), parameters.end());
}

// Two forms, a line each.
bool check_forms(std::string_view second) {
  const std::string_view first = take_until(second, '\n');
  const auto fingerprint = [](std::string_view form) {
    return content_of(kFormType, fmt::format("&{}", form)).body_text();
  };
  require(fingerprint(first) == fingerprint(respelt_form(first)), "equal forms have one fingerprint");
  require((fingerprint(first) == fingerprint(second)) == (sorted_fields(first) == sorted_fields(second)),
          "only equal forms have one fingerprint");
  return true;
}

// A Content-Type, a line break, and the body.
bool check_upload(std::string_view body) {
  const std::string type = fmt::format("multipart/form-data;{}", take_until(body, '\n'));
  const auto parts = gateway::parse_multipart(type, body);
  const std::string fingerprint = content_of(type, body).body_text();
  if (!parts) return false;
  const std::string boundary = to_hex(sha256(body));
  std::string again;
  for (const gateway::Part& part : *parts) {
    const std::string names = fmt::format("{}{}", part.name, part.file_name.value_or(""));
    if (names.find_first_of("\"\\") != std::string::npos) return true;
    again += fmt::format("--{}\r\nContent-Type: a/b\r\ncontent-disposition: form-data; {}name=\"{}\"\r\n\r\n{}\r\n",
                         boundary, part.file_name ? fmt::format("filename=\"{}\"; ", *part.file_name) : "", part.name,
                         part.bytes);
  }
  require(content_of("multipart/form-data; boundary=" + boundary, fmt::format("{}--{}--\r\n", again, boundary))
                  .body_text() == fingerprint,
          "an upload has one fingerprint under any boundary");
  return true;
}

bool check_packed(std::string_view body) {
  const std::string as_packed = content_of("application/json", body, "gzip").body_text();
  require(content_of("application/json", gzip_of(body), "gzip").body_text() ==
              content_of("application/json", body).body_text(),
          "packing keeps the fingerprint");
  return as_packed.starts_with("json");
}

bool check_key(std::string_view written) {
  const auto key = guard::find_key({{"Idempotency-Key", std::string(written)}}, {});
  if (!accepted(key)) return false;
  require(*key && !(*key)->empty() && (*key)->size() <= 255 && is_printable(**key), "a key is short and printable");
  std::string quoted = "\"";
  for (const char byte : **key) quoted.append(byte == '"' || byte == '\\' ? "\\" : "") += byte;
  const http::Parameters query("idempotencyKey=" + percent_encode(written));
  require(guard::find_key({{"x-order-token", quoted + '"'}}, query).value() == *key, "a key is the same in each place");
  require(!guard::find_key({{"X-Idempotency-Key", quoted + "x\""}}, query), "two keys are refused");
  return true;
}

// A buyer, a line break, and bytes that are laid over the buyer's token.
bool check_token(std::string_view damage) {
  static const guard::Tokens tokens(MasterKey("master"), 1h);
  const std::string_view buyer = take_until(damage, '\n');
  const std::string token = tokens.issue(buyer);
  require(tokens.verify(token, buyer).has_value(), "a token is its buyer's");
  require(!tokens.verify(token, fmt::format("{}x", buyer)), "a token is nobody else's");
  std::string forged = token;
  forged.replace(0, damage.size(), damage);
  require(accepted(tokens.verify(forged, buyer)) == (forged == token), "a changed token is refused");
  return true;
}

std::string base64_for_urls(std::string_view bytes) {
  std::string text = to_base64(bytes);
  std::erase(text, '=');
  std::ranges::replace(text, '+', '-');
  std::ranges::replace(text, '/', '_');
  return text;
}

// A JWT's header and claims, a line each. They are signed here.
bool check_login(std::string_view claims) {
  static const auto verifier = http::JwtVerifier::with_secret(Secret("", {std::string(kLoginSecret)}));
  static const Mac ours{std::string(kLoginSecret)};
  static const Mac theirs("another secret");
  require(!accepted(verifier.claim(claims, "sub")), "bytes that nobody signed are no login");
  const std::string header = base64_for_urls(take_until(claims, '\n'));
  const std::string text = header + '.' + base64_for_urls(claims);
  for (const std::string& signature : {std::string(), base64_for_urls(theirs.sign(text))}) {
    require(!verifier.claim(fmt::format("{}.{}", text, signature), "sub"), "a forged login is refused");
  }
  const auto subject = verifier.claim(text + '.' + base64_for_urls(ours.sign(text)), "sub");
  if (!accepted(subject)) return false;
  if (const auto document = json::parse(claims)) {
    const auto is_subject = [&](const json::Value& claim) {
      const json::Value read{.type = claim.type, .text = *subject};
      return claim.name == "sub" && json::canonical(claim) == json::canonical(read);
    };
    require(std::ranges::any_of(document->children, is_subject), "the buyer is the one who was signed for");
  }
  return true;
}

}  // namespace

Target requests_target() {
  Target target{
      {"paths", check_path, {"/orders/1", "HTTP://shop:80/a//%62/./c;v=1/../d%2Fe/"}},
      {"pointers", check_pointer, {"/a~1b/~0/1\n{\"a/b\":{\"~\":[5,6.0]},\"n\":1}", "/id\n{\"id\":1,\"id\":\"1\"}"}},
      {"forms", check_forms, {"a=1&b=x+y&a=%FF\nb=x%20y&a=1&a=%ff", "a=%01ff&&c\na=%FF&c="}},
      {"uploads",
       check_upload,
       {"boundary=\"a;b\"\n--a;b\r\nContent-Disposition: form-data; filename*=UTF-8''x; name=file\r\n\r\n--a;\r\n\r\n"
        "--a;b\r\nContent-Disposition: form-data; name=\"n\"\r\n\r\n1\r\n--a;b--"}},
      {"packed bodies", check_packed, {gzip_of(R"({"sku":"a","quantity":1})")}},
      {"keys", check_key, {"8e03978e-40d5", R"("a \"quoted\\ key")"}},
      {"tokens", check_token, {"ann\n", "bo\not_1ZZZZZZZZ"}},
      {"logins",
       check_login,
       {"{\"alg\":\"HS256\",\"typ\":\"JWT\"}\n{\"sub\":\"ann\",\"exp\":9999999999,\"nbf\":1}",
        "{\"alg\":\"HS256\"}\n{\"exp\":1e10,\"sub\":1234567890123456789}"}},
  };
  std::ranges::move(notice_parsers(), std::back_inserter(target));
  return target;
}

}  // namespace orderonce::fuzz
