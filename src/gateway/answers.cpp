#include "gateway/answers.hpp"

#include "core/text.hpp"

namespace orderonce::gateway {
namespace {

// An answer is held in up to four copies on its way: as read, sealed, as a row, and on the wire.
constexpr std::size_t kAnswerMemory = 64 << 20;
constexpr std::size_t kUsualAnswerHeadSize = 256;

}  // namespace

Task<bool> Answers::Share::take(std::size_t bytes, Tick deadline) {
  constexpr Millis kPause = 10ms;
  if (bytes <= kSmall || bytes_ != 0) co_return true;
  while ((answers_.held_bytes_ += bytes) > kAnswerMemory) {
    answers_.held_bytes_ -= bytes;
    if (tick() + kPause >= deadline) co_return false;
    co_await sleep_for(kPause);
  }
  bytes_ = bytes;
  co_return true;
}

std::string Answers::seal(const http::Response& answer, std::string_view scoped_key) const {
  std::string text;
  text.reserve(kUsualAnswerHeadSize + answer.body.size());
  for (const auto& [name, value] : answer.headers) {
    if (!equals_ignoring_case(name, "Set-Cookie")) text.append(name).append(":").append(value).append("\n");
  }
  return sealer_.seal(text.append("\n").append(answer.body), scoped_key);
}

std::optional<http::Response> Answers::open(int status, std::string_view sealed, std::string_view scoped_key) const {
  auto text = sealer_.open(sealed, scoped_key);
  if (!text) return std::nullopt;
  http::Response answer{.status = status};
  std::string_view rest = *text;
  for (std::string_view line = take_until(rest, '\n'); !line.empty(); line = take_until(rest, '\n')) {
    const std::string_view name = take_until(line, ':');
    answer.headers.add(name, line);
  }
  answer.body = std::move(text->erase(0, text->size() - rest.size()));
  return answer;
}

}  // namespace orderonce::gateway
