#pragma once

#include <atomic>

#include "core/crypto.hpp"
#include "core/loop.hpp"
#include "http/message.hpp"

namespace orderonce::gateway {

// Seals the backend's answers, which can be secrets, and bounds the memory that large ones take together.
class Answers {
 public:
  // Up to this size an answer needs no share of the memory.
  static constexpr std::size_t kSmall = 32 << 10;

  // Room for one large answer, until it is destroyed.
  class Share {
   public:
    explicit Share(Answers& answers) : answers_(answers) {}
    Share(const Share&) = delete;
    Share& operator=(const Share&) = delete;
    ~Share() { answers_.held_bytes_ -= bytes_; }

    // False if no room came in time. Once it has some, it needs no more.
    Task<bool> take(std::size_t bytes, Tick deadline);

   private:
    Answers& answers_;
    std::size_t bytes_ = 0;
  };

  explicit Answers(const MasterKey& master) : sealer_(master.sealer("gateway answer")) {}

  // The headers and the body, but no cookie: a replay must not hand out a session.
  std::string seal(const http::Response& answer, std::string_view scoped_key) const;
  std::optional<http::Response> open(int status, std::string_view sealed, std::string_view scoped_key) const;

 private:
  Sealer sealer_;
  std::atomic<std::size_t> held_bytes_ = 0;
};

}  // namespace orderonce::gateway
