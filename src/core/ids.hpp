#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/time.hpp"

namespace orderonce {

// A row's id: the time in microseconds, then 11 random bits. Ids rise within a process, so inserts append. Two nodes
// need no node number: should they draw the same id, the primary key refuses one, and its batch runs again.
using Id = std::int64_t;

Id new_id();
// The lowest id that can be made at that time.
Id first_id_at(Instant time);
Instant time_of(Id id);

// 13 characters, for cursors and for rows that only operators see.
std::string format_id(Id id);
std::optional<Id> parse_id(std::string_view text);

// The number of an order or refund: its id, then 50 random bits, so that no number follows from its neighbour.
std::string new_public_number(Id id);
// Where to look for that number. The row's own number must then be compared with it.
std::optional<Id> id_in_public_number(std::string_view number);

}  // namespace orderonce
