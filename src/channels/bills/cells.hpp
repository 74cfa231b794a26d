#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/money.hpp"
#include "core/time.hpp"

// How bills spell their cells, as the channels write them and as a spreadsheet saves them again.
namespace orderonce::channels {

// Trimmed, and without WeChat's backticks. `width` is the header's, or zero for the header itself.
std::vector<std::string> split_bill_line(std::string_view line, char separator, std::size_t width);

// Yuan, with any sign, as fen.
std::optional<Money> parse_bill_amount(std::string_view text);
// The year comes first. No other order is read, since 01/02 could be either of two days.
std::optional<Instant> parse_bill_time(std::string_view text);

// The instant at which the bill's day begins.
Instant bill_day_of(Instant time);
std::string format_bill_day(Instant time);

}  // namespace orderonce::channels
