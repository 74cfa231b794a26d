#pragma once

#include "gateway/gateway.hpp"

namespace orderonce::gateway {

// Who sends a request, under which key and with what content, in the form of the record that it would get.
class Intent {
 public:
  Intent(const Gateway& gateway, const Route& route, std::span<const std::string> path, http::Exchange& exchange)
      : gateway_(gateway), route_(route), path_(path), exchange_(exchange) {}

  // False if there is nothing to guard it by. Its body may then have been read or not.
  Task<Result<bool>> read();

  Record record;
  store::Blob alias;  // the digest for an `AliasRow`, or empty
  std::optional<Instant> token_expiry;

 private:
  // What the query and body come to.
  struct Meaning {
    std::vector<std::string> keys;
    std::optional<std::string> purchase;
    std::optional<std::string> notice;
    std::string content;
  };

  Result<void> read_key(const std::vector<std::string>& in_content);
  Result<void> read_caller();
  Task<Result<Meaning>> read_meaning();
  Meaning meaning() const;
  void take_digests(Meaning meant);
  std::string digest_in_scope(std::string_view kind, std::string_view text) const;

  const Gateway& gateway_;
  const Route& route_;
  std::span<const std::string> path_;
  http::Exchange& exchange_;
  const http::Request& request_ = exchange_.request();
};

}  // namespace orderonce::gateway
