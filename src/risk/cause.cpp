#include "risk/cause.hpp"

namespace orderonce::risk {
namespace {

// No hand clicks more often than this in a second, nor twice within this time.
constexpr std::int64_t kMostClicksPerSecond = 12;
constexpr Millis kQuickestClick = 30ms;
// People click again at once. What comes later is more likely a client whose timeout ran out.
constexpr Millis kSlowestClick = 3s;

}  // namespace

Cause cause_of(const guard::Interception& interception, std::int64_t recent) {
  const guard::Trace& trace = interception.trace;
  const auto& first = interception.first;
  if (interception.layer == guard::Layer::callback_log) return Cause::channel;
  if (interception.refusal == Code::rate_limited) return Cause::script;

  // What the client says of itself beats what its timing suggests.
  const bool have_ids = first && first->request_id != 0 && trace.request_id != 0;
  if (trace.marked_retry.value_or(false) || (have_ids && first->request_id == trace.request_id)) return Cause::retry;
  if (recent > kMostClicksPerSecond) return Cause::script;
  if (interception.refusal == Code::key_invalid || interception.refusal == Code::key_missing) return Cause::script;
  if (have_ids || trace.marked_retry || !first || interception.refusal) return Cause::user;

  const Millis gap = trace.time - first->time;
  return gap >= kQuickestClick && gap <= kSlowestClick ? Cause::user : Cause::retry;
}

}  // namespace orderonce::risk
