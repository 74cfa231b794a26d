#include "report.hpp"

#include <cstdio>
#include <utility>

#include "core/time.hpp"

namespace orderonce::sim {

void Report::count(std::string_view subject, std::string_view outcome, std::int64_t times) {
  counts_[name_.assign(subject).append(": ").append(outcome)] += times;
}

void Report::witness(std::string_view subject, std::string_view outcome, std::string_view detail) {
  constexpr std::uint64_t kPrime = 0x100000001B3;
  constexpr std::size_t kTracedBytes = 600;
  count(subject, outcome);
  const std::hash<std::string_view> hash;
  for (const std::uint64_t part : {hash(name_), hash(detail), std::size_t(tick().time_since_epoch().count())}) {
    digest_ = (digest_ ^ part) * kPrime;
  }
  if (traces_) fmt::print(stderr, "{} {} {}\n", format_time(now()), name_, detail.substr(0, kTracedBytes));
}

void Report::add_fault(Promise promise, std::string_view fault) {
  // One fault leads to many, of which the first tell most.
  constexpr int kShown = 5;
  if (++faults_ > kShown) return;
  const std::string kind = promise == Promise::sound ? "fault" : fmt::format("promise {}", std::to_underlying(promise));
  fmt::print(stderr, "{} BROKEN {}: {}\n", format_time(now()), kind, fault);
}

void Report::print() const {
  for (const auto& [name, times] : counts_) fmt::print("{}\t{}\n", times, name);
  fmt::print("digest {:016x}\n", digest_);
}

}  // namespace orderonce::sim
