#pragma once

#include <optional>
#include <string_view>

#include "core/names.hpp"
#include "core/result.hpp"
#include "core/time.hpp"
#include "http/message.hpp"

namespace orderonce::guard {

// What a request shows of how it came to be sent.
struct Trace {
  Instant time;
  std::uint64_t request_id = 0;      // a hash of X-Request-Id; zero if it had none
  std::optional<bool> marked_retry;  // what its attempt header says, if it has one

  static Trace of(const http::Headers& headers);
};

// The defence that stopped a request.
enum class Layer : std::uint8_t { limits, claim, lock, database, callback_log };
constexpr auto names_of(Layer /*tag*/) { return names("limits", "claim", "lock", "database", "callback_log"); }

// A request that was replayed, throttled, or refused over its key or as a duplicate.
struct Interception {
  std::optional<Code> refusal;  // none: it was replayed
  Layer layer = Layer::claim;
  std::string_view route;
  std::string_view user_id;
  std::string_view address;  // where there is no known caller
  std::string_view key;
  std::string_view order_no;
  Trace trace;
  std::optional<Trace> first;  // of the request that it repeats
};

bool counts_as_interception(Code code);

// Told of each interception, on the request's own thread, so it must be quick.
class Observer {
 public:
  virtual ~Observer() = default;
  virtual void intercepted(const Interception& interception) = 0;
};

}  // namespace orderonce::guard
