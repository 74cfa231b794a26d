#pragma once

#include "guard/interception.hpp"

namespace orderonce::risk {

enum class Cause : std::uint8_t { user, retry, channel, script };
constexpr auto names_of(Cause /*tag*/) { return names("user", "retry", "channel", "script"); }

// The best reading of why a request came again. `recent` counts its sender's interceptions in the last second.
Cause cause_of(const guard::Interception& interception, std::int64_t recent);

}  // namespace orderonce::risk
