#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace orderonce::sim {

// The promises of docs/guarantees.md, by their numbers. The ninth is that the others hold with several nodes.
enum class Promise : std::uint8_t {
  sound = 0,  // no internal error, no endless wait, nothing found by `audit`
  one_order_for_a_key,
  one_order_for_a_purchase,
  durable,
  refusal_changes_nothing,
  never_oversold,
  payment_recorded_once,
  events_delivered,
  forwarded_once,
};

// What happened in a run, and what should not have.
class Report {
 public:
  explicit Report(bool traces) : traces_(traces) {}

  void count(std::string_view subject, std::string_view outcome, std::int64_t times = 1);
  // Counts it too. Two runs have the same digest only if the same things happened at the same times.
  void witness(std::string_view subject, std::string_view outcome, std::string_view detail = {});

  template <class... Values>
  bool expect(bool holds, Promise promise, fmt::format_string<Values...> fault, Values&&... values) {
    if (!holds) add_fault(promise, fmt::format(fault, std::forward<Values>(values)...));
    return holds;
  }

  bool has_faults() const { return faults_ > 0; }
  // A line for each count, with a tab after the number, and one for the digest.
  void print() const;

 private:
  void add_fault(Promise promise, std::string_view fault);

  bool traces_;
  std::map<std::string, std::int64_t, std::less<>> counts_;
  std::string name_;  // only to spare `count` an allocation
  std::uint64_t digest_ = 0;
  int faults_ = 0;
};

}  // namespace orderonce::sim
