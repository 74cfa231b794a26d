#pragma once

#include "gateway/gateway.hpp"

namespace orderonce::gateway {

// One call to the backend under a claim: the request, its answer as far as that can be kept, and what that means for
// the record. A client that hangs up does not end it.
class Forward {
 public:
  Forward(Gateway& gateway, const Route& route, http::Exchange& exchange)
      : gateway_(gateway), route_(route), exchange_(exchange), share_(gateway.answers) {}

  // Gives what the record should become: `answered`, `freed` or `unknown`.
  Task<State> run(const Keeper::Lease& lease);
  // Gives the client the backend's answer, or the reason why there is none.
  Task<> reply();

  // For `unknown`.
  std::string cause() const;
  int status() const { return answer_.status; }
  // Null unless all of it is here.
  const http::Response* whole_answer() const { return is_whole_ ? &answer_ : nullptr; }

 private:
  Task<http::Io<void>> read_answer(Tick deadline);
  State fate() const;
  bool says_not_now() const;
  bool meets(const AnswerRule& rule) const;

  Gateway& gateway_;
  const Route& route_;
  http::Exchange& exchange_;
  Answers::Share share_;
  Upstream::Connection backend_;
  http::Response answer_;
  bool is_sent_ = false;
  bool is_whole_ = false;
  std::optional<Error> failure_;
};

}  // namespace orderonce::gateway
