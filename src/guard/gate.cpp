#include "guard/gate.hpp"

#include <fmt/format.h>

#include "core/text.hpp"

namespace orderonce::guard {

void append_answer(std::string& text, const Answer& answer) {
  constexpr std::size_t kMostHeadSize = 128;
  text.reserve(text.size() + kMostHeadSize + answer.reply.body.size());
  text += "a ";
  for (const std::int64_t number : {std::int64_t{answer.reply.status}, answer.first.time.time_since_epoch().count(),
                                    static_cast<std::int64_t>(answer.first.request_id), std::ssize(answer.content),
                                    std::ssize(answer.reply.order_no)}) {
    const fmt::format_int digits(number);
    text.append(digits.data(), digits.size()) += ' ';
  }
  text.append(answer.content).append(answer.reply.order_no).append(answer.reply.body);
}

std::shared_ptr<const Answer> answer_from(std::string_view text) {
  if (take_until(text, ' ') != "a") return nullptr;
  const auto status = parse_integer(take_until(text, ' '));
  const auto time = parse_integer(take_until(text, ' '));
  const auto request_id = parse_integer(take_until(text, ' '));
  const auto content_size = static_cast<std::size_t>(parse_integer(take_until(text, ' ')).value_or(-1));
  const auto order_no_size = static_cast<std::size_t>(parse_integer(take_until(text, ' ')).value_or(-1));
  if (!status || !time || !request_id || content_size > text.size() || order_no_size > text.size() - content_size)
    return nullptr;
  return std::make_shared<Answer>(
      Answer{.content = std::string(text.substr(0, content_size)),
             .reply = {static_cast<int>(*status), std::string(text.substr(content_size + order_no_size)),
                       std::string(text.substr(content_size, order_no_size))},
             .first = {.time = Instant(Millis(*time)), .request_id = static_cast<std::uint64_t>(*request_id)}});
}

}  // namespace orderonce::guard
