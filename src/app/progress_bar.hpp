#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace orderonce::app {

// On standard error: a bar on a terminal, and otherwise a line for each tenth.
class ProgressBar {
 public:
  explicit ProgressBar(std::string label) : label_(std::move(label)) {}

  void show(std::int64_t done, std::int64_t total);
  std::function<void(std::int64_t, std::int64_t)> progress() {
    return [this](std::int64_t done, std::int64_t total) { show(done, total); };
  }

 private:
  std::string label_;
  std::int64_t shown_percent_ = -1;
};

}  // namespace orderonce::app
