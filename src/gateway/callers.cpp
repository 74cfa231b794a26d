#include "gateway/callers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>

#include "core/encoding.hpp"
#include "core/text.hpp"

namespace orderonce::gateway {
namespace {

using Kind = CallerSource::Kind;

http::JwtVerifier verifier_for(const std::filesystem::path& key_file, const Secret& secret) {
  if (key_file.empty()) {
    if (secret.is_set()) return http::JwtVerifier::with_secret(secret);
    throw Fatal(
        "setting gateway.caller names a JWT claim, so secrets.jwt_secret or gateway.jwt_public_key_file is required");
  }
  std::string pem;
  std::getline(std::ifstream(key_file), pem, '\0');
  if (auto verifier = http::JwtVerifier::with_public_key(pem)) return std::move(*verifier);
  throw Fatal(fmt::format("setting gateway.jwt_public_key_file: cannot read a PEM public key of RSA or EC from \"{}\"",
                          key_file.string()));
}

// Every value of a header or cookie counts, since backends differ on which one they read.
std::vector<std::string> written_at(const CallerSource& source, const http::Headers& headers) {
  std::vector<std::string> values;
  if (source.kind != Kind::cookie) {
    for (const std::string_view line : headers.find_all(source.name)) values.emplace_back(line);
    return values;
  }
  for (std::string_view line : headers.find_all("Cookie")) {
    while (!line.empty()) {
      const http::Headers one{{"Cookie", std::string(take_until(line, ';'))}};
      if (const auto value = one.cookie(source.name)) values.emplace_back(*value);
    }
  }
  return values;
}

}  // namespace

Callers::Callers(const GatewaySettings& settings, const Secret& jwt_secret, const MasterKey& master)
    : settings_(settings), aliases_(master.mac("gateway caller")) {
  if (settings.caller->kind == Kind::jwt)
    logins_ = verifier_for(settings.jwt_public_key_file, jwt_secret).for_audience(settings.jwt_audience);
}

std::string Callers::alias_of(std::string_view secret) const { return to_hex(aliases_.digest(secret)); }

Result<std::string> Callers::identify(const http::Headers& headers) const {
  static const CallerSource bearer{Kind::header, "Authorization"};
  const CallerSource& caller = *settings_.caller;
  if (caller.kind == Kind::none) return "";
  const CallerSource& login = settings_.jwt_from ? *settings_.jwt_from : bearer;
  const CallerSource& place = logins_ ? login : caller;
  std::vector<std::string> values = written_at(place, headers);
  values.erase(std::ranges::unique(values).begin(), values.end());
  if (logins_ && values.size() > 1) {
    return fail(Code::caller_missing, fmt::format("the request has several values of {} that differ", place.name));
  }
  std::string written;
  for (const std::string& value : values) written.append(written.empty() ? "" : "\n").append(value);
  if (written.empty()) {
    return fail(Code::caller_missing,
                fmt::format("the request has no {} {}", place.name, place.kind == Kind::cookie ? "cookie" : "header"));
  }
  if (!logins_) return alias_of(written);

  std::string_view token = written;
  const bool has_scheme = equals_ignoring_case(take_until(token, ' '), "Bearer");
  auto claim = logins_->claim(has_scheme ? trim(token) : written, caller.name);
  if (!claim) return fail(Code::caller_missing, claim.error().detail);
  return check_name("", *claim) ? std::move(*claim) : alias_of(*claim);
}

}  // namespace orderonce::gateway
