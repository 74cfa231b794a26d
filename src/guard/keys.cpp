#include "guard/keys.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/encoding.hpp"
#include "core/json_writer.hpp"
#include "core/text.hpp"

namespace orderonce::guard {
namespace {

constexpr std::size_t kMaxKeySize = 255;

// "ot_", the expiry, 50 random bits, and 100 bits of signature.
constexpr std::size_t kPrefixSize = 3;
constexpr int kExpiryDigits = 9;
constexpr int kRandomDigits = 10;
constexpr int kSignatureDigits = 20;
constexpr std::size_t kUnsignedSize = kPrefixSize + kExpiryDigits + kRandomDigits;

// A key in quotes is a structured-field string, where only \" and \\ are escapes.
std::optional<std::string> unquote(std::string_view written) {
  if (!written.starts_with('"')) return std::string(written);
  std::string key;
  for (std::size_t at = 1; at < written.size(); ++at) {
    if (written[at] == '"') return at + 1 == written.size() ? std::optional(key) : std::nullopt;
    if (written[at] == '\\') {
      ++at;
      if (at == written.size() || (written[at] != '"' && written[at] != '\\')) break;
    }
    key += written[at];
  }
  return std::nullopt;
}

bool is_well_formed(std::string_view key) {
  return !key.empty() && key.size() <= kMaxKeySize &&
         std::ranges::all_of(key, [](char byte) { return byte >= ' ' && byte <= '~'; });
}

}  // namespace

Result<std::optional<std::string>> agreed_key(std::span<const std::string_view> written) {
  std::optional<std::string> agreed;
  for (const std::string_view text : written) {
    auto key = unquote(text);
    if (!key || !is_well_formed(*key)) {
      return fail(Code::key_invalid,
                  fmt::format("a key is 1 to {} printable ASCII characters, bare or in quotes", kMaxKeySize));
    }
    if (agreed && agreed != key) return fail(Code::key_invalid, "the request carries two different keys");
    agreed = std::move(key);
  }
  return agreed;
}

Result<std::optional<std::string>> find_key(const http::Headers& headers, const http::Parameters& query) {
  std::vector<std::string_view> written;
  for (const http::Header& header : headers) {
    const auto is_this = [&](std::string_view name) { return equals_ignoring_case(name, header.name); };
    if (std::ranges::any_of(kKeyHeaders, is_this)) written.emplace_back(header.value);
  }
  for (const auto& [name, value] : query) {
    if (name == kKeyParameter) written.emplace_back(value);
  }
  return agreed_key(written);
}

std::string Tokens::with_signature(std::string_view unsigned_part, std::string_view user_id) const {
  std::string token(unsigned_part);
  const std::string signature = mac_.sign(token + std::string(user_id));
  append_base32(token, leading_number(signature), kSignatureDigits / 2);
  append_base32(token, leading_number(std::string_view(signature).substr(sizeof(std::uint64_t))), kSignatureDigits / 2);
  return token;
}

std::string Tokens::issue(std::string_view user_id) const {
  std::string token = "ot_";
  append_base32(token, static_cast<std::uint64_t>((now() + life_).time_since_epoch().count()), kExpiryDigits);
  append_base32(token, random_number(), kRandomDigits);
  return with_signature(token, user_id);
}

http::Response Tokens::issue_response(std::string_view owner, std::string_view shown_user_id) const {
  json::Writer out = json::object();
  out.field("token", issue(owner))
      .field_or_null("user_id", shown_user_id)
      .field("expires_in", std::chrono::floor<std::chrono::seconds>(life_).count());
  return http::json_response(201, out.end_object().take());
}

Result<Instant> Tokens::verify(std::string_view token, std::string_view user_id) const {
  if (token.size() != kUnsignedSize + kSignatureDigits ||
      !secrets_equal(token, with_signature(token.substr(0, kUnsignedSize), user_id))) {
    return fail(Code::key_invalid, "the token was not issued by this shop to this buyer");
  }
  return Instant(Millis(parse_base32(token.substr(kPrefixSize, kExpiryDigits)).value_or(0)));
}

}  // namespace orderonce::guard
