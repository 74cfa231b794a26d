#include "app/progress_bar.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <utility>

namespace orderonce::app {

void ProgressBar::show(std::int64_t done, std::int64_t total) {
  const std::int64_t percent = total == 0 ? 100 : done * 100 / total;
  const std::int64_t before = std::exchange(shown_percent_, percent);
  if (percent == before) return;
  if (isatty(STDERR_FILENO) != 0) {
    const std::string bar(static_cast<std::size_t>(percent * 2 / 5), '#');
    fmt::print(stderr, "\r{} [{:<40}] {:>3}%{}", label_, bar, percent, percent == 100 ? "\n" : "");
  } else if (percent / 10 != before / 10) {
    fmt::print(stderr, "{} {}%\n", label_, percent);
  }
}

}  // namespace orderonce::app
